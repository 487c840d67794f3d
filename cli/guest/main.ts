// The entry of the script that QuickJS and `jsc` run: it does one task and sends the result.
import { configureHost, Replay } from "retick";
import { errorMessageOf, missingFeatureError, performTask, type Send, type Task } from "../engines/task.ts";
import { pack, unpack } from "../engines/transport.ts";
import { bufferOf, type Bridge } from "./bridge.ts";
import { createConsole } from "./console.ts";
import { createJscBridge } from "./jsc-bridge.ts";
import { supplyPlatform } from "./platform.ts";
import { repairQuickJs } from "./quickjs-repairs.ts";

const realm = globalThis as { retickBridge?: Bridge };
if (realm.retickBridge) repairQuickJs();
const bridge = realm.retickBridge ?? createJscBridge();
delete realm.retickBridge;

const send: Send = (message) => bridge.send(bufferOf(pack(message)));
const task = unpack<Task>(new Uint8Array(bridge.task()));

/** Ends the task at once: a step that failed for want of a feature would look like a fault of the game. */
function refuse(feature: string): never {
  const error = missingFeatureError(task, feature);
  send(errorMessageOf(error));
  throw error;
}

function openReplay(replayIndex: number): Promise<Replay> {
  const read = (start: number, length: number): Uint8Array =>
    new Uint8Array(bridge.readReplay(replayIndex, start, length));
  return Replay.open({ size: bridge.replaySize(replayIndex), read });
}

supplyPlatform(
  createConsole((text) => send({ kind: "print", text })),
  refuse,
);
configureHost({ evaluate: bridge.evaluate, isolateGlobals: true });
performTask(task, {
  openReplays: () => Promise.all(task.replayPaths.map((_, index) => openReplay(index))),
  readAsset(name) {
    const buffer = bridge.readAsset(name);
    return buffer && new Uint8Array(buffer);
  },
  send,
})
  .then((value) => send({ kind: "result", value }))
  .catch((error: unknown) => send(errorMessageOf(error)));
