import type { Task } from "../engines/task.ts";
import { unpack } from "../engines/transport.ts";
import { bufferOf, type Bridge } from "./bridge.ts";
import { encodeBase64 } from "./base64.ts";

export const JSC_TASK_FILE = "task.bin";
export const jscReplayFile = (replayIndex: number): string => `${replayIndex}.replay`;
/** Starts each line of ours in jsc's output; the others are the simulation's. */
export const JSC_MESSAGE_MARK = "\x01retick ";

interface JscShell {
  print(line: string): void;
  readFile(path: string, mode: "binary"): Uint8Array;
  writeFile(path: string, text: string): void;
  load(path: string): unknown;
}

/** The bridge, from the functions of the `jsc` shell. Its working folder is a scratch folder. */
export function createJscBridge(): Bridge {
  const { print, readFile, writeFile, load } = globalThis as unknown as JscShell;
  const packedTask = readFile(JSC_TASK_FILE, "binary");
  const { replayPaths, simulationFile = "" } = unpack<Task>(packedTask);
  const replays = replayPaths.map((_, index) => readFile(jscReplayFile(index), "binary"));
  return {
    task: () => bufferOf(packedTask),
    replaySize: (index) => replays[index].length,
    readReplay: (index, start, length) => bufferOf(replays[index].subarray(start, start + length)),
    readAsset(name) {
      try {
        return bufferOf(readFile(simulationFile.replace(/[^\\/]*$/, "") + name, "binary"));
      } catch {
        return undefined;
      }
    },
    evaluate(code, url) {
      // Only code that came from a file has line numbers in jsc's stacks.
      writeFile(url, code);
      return load(url);
    },
    send: (message) => print(JSC_MESSAGE_MARK + encodeBase64(new Uint8Array(message))),
  };
}
