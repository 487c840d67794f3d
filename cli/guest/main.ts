// The entry of the script that QuickJS and `jsc` run: it does one task and sends the result.
import { configureHost, Replay, RetickError } from "retick";
import { errorMessageOf, performTask, type Send, type Task } from "../engines/task.ts";
import { pack, unpack } from "../engines/transport.ts";
import { bufferOf, type Bridge } from "./bridge.ts";
import { createConsole } from "./console.ts";
import { createJscBridge } from "./jsc-bridge.ts";
import { supplyPlatform } from "./platform.ts";
import { repairQuickJs } from "./quickjs-repairs.ts";

const BASE64_WASM_START = "AGFzbQEAAAA";

const realm = globalThis as { retickBridge?: Bridge };
if (realm.retickBridge) repairQuickJs();
const bridge = realm.retickBridge ?? createJscBridge();
delete realm.retickBridge;

const send: Send = (message) => bridge.send(bufferOf(pack(message)));
const task = unpack<Task>(new Uint8Array(bridge.task()));

/** Ends the task at once: a step that failed for want of a feature would look like a fault of the game. */
function refuse(feature: string): never {
  const remedy = task.code ? "Choose another --engine." : "If you trust its code, pass --trust.";
  const error = new RetickError(
    "limit",
    `The simulation needs ${feature}, which QuickJS does not have. ${remedy}`,
  );
  send(errorMessageOf(error));
  throw error;
}

/** Unpacking an embedded module can outlast the time limit before the first call of WebAssembly. */
function evaluate(code: string, url: string): unknown {
  const embedsWasm = code.includes(BASE64_WASM_START) && code.includes("WebAssembly.");
  if (embedsWasm && task.engine === "quickjs") refuse("WebAssembly");
  return bridge.evaluate(code, url);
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
configureHost({ evaluate, isolateGlobals: true });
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
