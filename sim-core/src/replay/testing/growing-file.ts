import { loadSimulation, startRecording } from "../../index.ts";
import { pushAt } from "./games.ts";

/** A sink and a source in one, which counts the bytes that are read. */
export class GrowingFile {
  size = 0;
  readBytes = 0;
  #bytes = new Uint8Array(2 ** 22);

  write(bytes) {
    this.#bytes.set(bytes, this.size);
    this.size += bytes.length;
  }

  read(byteOffset, byteLength) {
    this.readBytes += byteLength;
    return this.#bytes.slice(byteOffset, byteOffset + byteLength);
  }
}

/** Starts to record a simulation or a bundle. `stepTo` leaves all its ticks in the file, and their hashes in `hashes`. */
export async function startLive(code, options = {}) {
  const file = new GrowingFile();
  const run = await startRecording("step" in code ? code : await loadSimulation(code), {
    ...options,
    sink: file,
  });
  const hashes = [run.hash];
  function stepTo(lastTick, input = pushAt) {
    while (run.tick < lastTick) {
      run.step(input(run.tick + 1));
      hashes[run.tick] = run.hash;
    }
    run.flush();
  }
  return { run, file, stepTo, hashes };
}
