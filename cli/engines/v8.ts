import { Console } from "node:console";
import { Writable } from "node:stream";
import { runInThisContext } from "node:vm";
import { configureHost, Replay } from "retick";
import { assetsBeside } from "../../toolchain/node/assets.ts";
import { borrowFile } from "../../toolchain/node/file-source.ts";
import { performTask, type Send, type Task } from "./task.ts";

/** Sends all that a simulation prints to `send`, since standard output is for results alone. */
function captureOutput(send: Send): void {
  const stream = new Writable({
    write(chunk: Buffer, _encoding, done) {
      send({ kind: "print", text: chunk.toString() });
      done();
    },
  });
  Object.assign(globalThis.console, new Console(stream));
  process.stdout.write = process.stderr.write = stream.write.bind(stream);
}

/** Runs a task in this thread, with all its rights: for trusted code only. */
export async function runOnV8(task: Task, send: Send, openedReplays?: readonly Replay[]): Promise<unknown> {
  configureHost({ evaluate: (code, url) => runInThisContext(code, { filename: url }), isolateGlobals: true });
  captureOutput(send);
  const openReplays = async (): Promise<readonly Replay[]> =>
    openedReplays ?? Promise.all(task.replayFiles.map((file) => Replay.open(borrowFile(file))));
  const readAsset = task.simulationFile === undefined ? () => undefined : assetsBeside(task.simulationFile);
  return performTask(task, { openReplays, readAsset, send });
}
