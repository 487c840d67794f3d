import { diffFormatOfFileName } from "retick";
import { formatCount, plural, stemOf } from "../format.ts";
import { host } from "../host/index.ts";
import { useComparison } from "../stores/comparison.ts";
import { useGameNotes } from "../stores/notes.ts";
import { playhead, seek } from "../stores/playback.ts";
import { openRuns, updateRun, type Run } from "../stores/runs.ts";
import { toast } from "../stores/workspace.ts";
import { runJob } from "./jobs.ts";

const DIFF_FILTERS = [
  { name: "Web page", extensions: ["html"] },
  { name: "JSON", extensions: ["json"] },
  { name: "Text", extensions: ["txt"] },
  { name: "CSV", extensions: ["csv"] },
  { name: "JSON Patch", extensions: ["patch"] },
];

export async function exportDiff(): Promise<void> {
  const { pinned } = useComparison.getState();
  const runs = openRuns().filter((run) => !pinned || run.id === pinned.runId);
  const suggestedName = `${stemOf(runs[0].name)}-diff.html`;
  const target = await host.chooseSaveTarget({ suggestedName, filters: DIFF_FILTERS });
  if (!target) return;
  const format = diffFormatOfFileName(target.name);
  if (!format)
    throw new Error(
      `${target.name} was not written, since its extension names no format. Use .html, .json, .txt, .csv or .patch.`,
    );
  const outcome = await runJob({ label: "Exporting the diff", runs }, "exportDiff", {
    runs: runs.map((run) => ({ replay: run.source.ref, name: run.name, useCode: run.usesCode })),
    tick: playhead(),
    pinnedTick: pinned?.tick,
    format,
    settings: useGameNotes.getState().diffSettings,
  });
  if (outcome.state === "failed") throw new Error(outcome.message);
  if (outcome.state !== "done") return;
  const { bytes, tick, changeCount } = outcome.value;
  await target.write(bytes);
  seek(tick);
  toast(`Exported ${plural(changeCount, "change")} at tick ${formatCount(tick)} to ${target.name}`);
}

/** False when the user cancels. */
export async function saveRun({ id, name, bytes }: Run): Promise<boolean> {
  const target = await host.chooseSaveTarget({
    suggestedName: name,
    filters: [{ name: "Replay", extensions: ["replay"] }],
  });
  if (!target || !bytes) return false;
  await target.write(bytes);
  updateRun(id, { name: target.name, isUnsaved: false });
  toast(`Saved ${target.name}`);
  return true;
}
