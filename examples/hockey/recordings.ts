import {
  deleteStoredRecording,
  downloadReplay,
  listStoredRecordings,
  readStoredRecording,
} from "retick/browser";
import { page } from "./page.ts";

/** Lists what earlier matches left in the browser's storage, also those that ended in a crash. */
export async function showRecordings(): Promise<void> {
  const ended = (await listStoredRecordings()).filter(({ status }) => status !== "recording");
  const rows = ended.map(({ id, name, startedAt, byteSize, status }) => {
    const row = page.recordingRow.content.firstElementChild!.cloneNode(true) as HTMLTableRowElement;
    const texts = [name, startedAt.toLocaleString(), `${Math.ceil(byteSize / 1000)} kB`, status];
    texts.forEach((text, column) => (row.cells[column].textContent = text));
    const [save, remove] = row.querySelectorAll("button");
    save.onclick = async () => downloadReplay(await readStoredRecording(id), `${name}.replay`);
    remove.onclick = () => deleteStoredRecording(id).then(showRecordings);
    return row;
  });
  page.recordings.replaceChildren(...rows);
}
