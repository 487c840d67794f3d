import { startMatch } from "./match.ts";
import { page, showAlert } from "./page.ts";
import { showRecordings } from "./recordings.ts";
import { scrubRecordings } from "./scrubber.ts";

async function play(): Promise<void> {
  page.replayControls.hidden = true;
  showAlert("");
  const match = await startMatch();
  page.liveControls.hidden = false;
  page.stop.onclick = async () => {
    page.liveControls.hidden = true;
    const recordingIds = await match.finish();
    await showRecordings();
    await scrubRecordings(recordingIds);
    page.replayControls.hidden = false;
    page.scrubber.focus();
  };
}

addEventListener("unhandledrejection", ({ reason }) => showAlert(String(reason)));
page.restart.onclick = play;
void showRecordings().then(play);
