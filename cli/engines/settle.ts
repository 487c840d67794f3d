import { RetickError } from "retick";
import type { Send } from "./task.ts";

export function neverSettledError(): RetickError {
  return new RetickError(
    "bad-simulation",
    "The simulation waits for a promise that nothing will resolve. Check its `setup` and its top-level `await`.",
  );
}

/** Settles a promise with a task's first result or error, and passes on the messages before it. */
export function settleBy(
  resolve: (value: unknown) => void,
  reject: (error: unknown) => void,
  send: Send,
): Send {
  let isSettled = false;
  return (message) => {
    if (isSettled) return;
    try {
      if (message.kind === "error")
        throw new RetickError(message.code, String(message.message), { remedyCode: message.remedyCode });
      if (message.kind !== "result") return send(message);
      resolve(message.value);
    } catch (error) {
      reject(error);
    }
    isSettled = true;
  };
}
