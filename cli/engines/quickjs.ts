import { readFileSync } from "node:fs";
import type { QuickJSContext, QuickJSHandle } from "quickjs-emscripten";
import { RetickError } from "retick";
import { assetsBeside } from "../../toolchain/node/assets.ts";
import { borrowFile } from "../../toolchain/node/file-source.ts";
import { embedsWebAssembly } from "./embedded-wasm.ts";
import { GUEST_SCRIPT_PATH } from "./guest-script.ts";
import { errorMessageOf, missingFeatureError, type Send, type Task, type TaskMessage } from "./task.ts";
import { pack, unpack } from "./transport.ts";

const MEGABYTE = 2 ** 20;
const PAGES_PER_MEGABYTE = 16;
const INITIAL_MEMORY_MEGABYTES = 16;
const MAX_MEMORY_MEGABYTES = 512;
const MAX_STACK_BYTES = 2 * MEGABYTE;
const MAX_SENT_BYTES = 512 * MEGABYTE;
/** What a message costs us besides its content, so that a flood of empty ones meets the cap too. */
const MESSAGE_OVERHEAD_BYTES = 1024;
/** The allocator tries to grow the memory three times, by less each time, before it gives up. */
const GROWTH_ATTEMPTS = 3;

function limitMessage(fault: string): TaskMessage {
  const message = `The simulation ${fault} in the sandbox. If you trust its code, pass --trust.`;
  return { kind: "error", code: "limit", message };
}

/** Reports exhaustion itself: a simulation could catch QuickJS's error and go on to a state that never happened. */
function cappedMemory(onExhausted: () => void): WebAssembly.Memory {
  const memory = new WebAssembly.Memory({
    initial: INITIAL_MEMORY_MEGABYTES * PAGES_PER_MEGABYTE,
    maximum: MAX_MEMORY_MEGABYTES * PAGES_PER_MEGABYTE,
  });
  const grow = memory.grow.bind(memory);
  let attemptCount = 0;
  memory.grow = (pageCount) => {
    try {
      const oldPageCount = grow(pageCount);
      attemptCount = 0;
      return oldPageCount;
    } catch (error) {
      if (++attemptCount === GROWTH_ATTEMPTS) onExhausted();
      throw error;
    }
  };
  return memory;
}

async function createContext(send: Send): Promise<QuickJSContext> {
  const { newQuickJSWASMModule, newVariant, RELEASE_SYNC } = await import("quickjs-emscripten");
  const wasmMemory = cappedMemory(() =>
    send(limitMessage(`needs more than ${MAX_MEMORY_MEGABYTES} MB of memory`)),
  );
  const quickJs = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }));
  const context = quickJs.newContext();
  context.runtime.setMaxStackSize(MAX_STACK_BYTES);
  return context;
}

/** All that the guest can reach: see `Bridge` in cli/guest/bridge.ts. */
function installBridge(context: QuickJSContext, task: Task, send: Send): void {
  const sources = task.replayFiles.map(borrowFile);
  const toGuest = (bytes: Uint8Array | undefined): QuickJSHandle =>
    bytes ? context.newArrayBuffer(new Uint8Array(bytes).buffer) : context.undefined;
  const indexOf = (handle: QuickJSHandle): number => Math.max(0, Math.trunc(context.getNumber(handle)) || 0);
  const readAsset = task.simulationFile === undefined ? undefined : assetsBeside(task.simulationFile);
  let sentByteCount = 0;
  const functions: Record<string, Parameters<QuickJSContext["newFunction"]>[1]> = {
    task: () =>
      toGuest(
        pack({ ...task, replayPaths: sources.map(() => ""), replayFiles: [], simulationFile: undefined }),
      ),
    replaySize: (index) => context.newNumber(sources[indexOf(index)].size),
    readReplay(index, start, length) {
      try {
        return toGuest(sources[indexOf(index)].read(indexOf(start), indexOf(length)));
      } catch (error) {
        // This ends the task. The guest gets no error, which would tell it the file's path.
        send(errorMessageOf(error));
        return context.undefined;
      }
    },
    readAsset: (name) => toGuest(readAsset?.(context.getString(name))),
    evaluate(codeHandle, url) {
      const code = context.getString(codeHandle);
      if (!embedsWebAssembly(code)) return context.evalCode(code, context.getString(url), { type: "global" });
      // Refused now, since unpacking the module can outlast the time limit before WebAssembly is first called.
      send(errorMessageOf(missingFeatureError(task, "WebAssembly")));
      return context.undefined;
    },
    send(buffer) {
      if (sentByteCount > MAX_SENT_BYTES) return;
      const bytes = context.getArrayBuffer(buffer).consume(({ value }) => value.slice());
      sentByteCount += bytes.length + MESSAGE_OVERHEAD_BYTES;
      send(sentByteCount > MAX_SENT_BYTES ? limitMessage("produced too much output") : unpack(bytes));
    },
  };
  const bridge = context.newObject();
  for (const [name, body] of Object.entries(functions))
    context.setProp(bridge, name, context.newFunction(name, body));
  context.setProp(context.global, "retickBridge", bridge);
}

/**
 * Runs a task in a QuickJS of its own, compiled to WebAssembly, and sends its result. Nothing is disposed:
 * the whole instance is dropped. The time cap is the caller's, which ends this thread.
 */
export async function runOnQuickJs(task: Task, send: Send): Promise<void> {
  try {
    const context = await createContext(send);
    // On a busy machine starting is slow, and that is not the simulation's fault.
    send({ kind: "progress", done: 0, total: 1 });
    installBridge(context, task, send);
    context.unwrapResult(
      context.evalCode(readFileSync(GUEST_SCRIPT_PATH, "utf8"), "retick", { type: "global" }),
    );
    context.unwrapResult(context.runtime.executePendingJobs());
  } catch (cause) {
    throw new RetickError(
      "limit",
      "The simulation crashed the sandbox. If you trust its code, pass --trust.",
      {
        cause,
      },
    );
  }
}
