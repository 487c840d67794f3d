// The entry of a worker thread, which runs one task at a time.
import { parentPort } from "node:worker_threads";
import { runOnQuickJs } from "./quickjs.ts";
import { neverSettledError } from "./settle.ts";
import { errorMessageOf, type Send, type Task } from "./task.ts";
import { runOnV8 } from "./v8.ts";

const port = parentPort!;
const send: Send = (message) => port.postMessage(message);

async function run(task: Task): Promise<void> {
  if (task.engine === "v8") return send({ kind: "result", value: await runOnV8(task, send) });
  let hasEnded = false;
  await runOnQuickJs(task, (message) => {
    if (!hasEnded) send(message);
    hasEnded ||= message.kind === "result" || message.kind === "error";
  });
  if (!hasEnded) throw neverSettledError();
}

process.on("unhandledRejection", () => undefined);
port.on("message", (task: Task) => {
  // The port must not keep the thread alive: a task that waits for ever then ends it, and that is reported.
  port.unref();
  void run(task)
    .catch((error: unknown) => send(errorMessageOf(error)))
    .finally(() => port.ref());
});
