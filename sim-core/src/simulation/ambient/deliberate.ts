import { messageOf, RetickError } from "../../errors.ts";
import type { Codec } from "../../state/index.ts";
import type { AmbientHandler } from "./handler.ts";
import { withHandler } from "./realm.ts";

function errorOf(text: string): Error {
  const [name] = text.split(": ", 1);
  return Object.assign(new Error(text.slice(name.length + 2)), { name });
}

/** `ctx.ambient`. The result is recorded encoded, and an error as the text `name: message`. */
export function readDeliberately<Value>(
  handler: AmbientHandler,
  reason: string,
  read: () => Value,
  codec: Codec,
): Value {
  let failure: { thrown: unknown } | undefined;
  function live(): Uint8Array | string {
    let value: Value;
    try {
      value = read();
    } catch (thrown) {
      failure = { thrown };
      return `${thrown instanceof Error ? thrown.name : "Error"}: ${messageOf(thrown)}`;
    }
    if (!(value instanceof Promise)) return codec.encode(value, "ambient value");
    throw new RetickError(
      "async-step",
      `ctx.ambient("${reason}") returned a promise, but its function must be synchronous. Pass the result of ` +
        "async work in as an asset, as config or as the input of a later tick.",
    );
  }
  const result = handler.read({
    name: `ctx.ambient(${reason})`,
    deliberate: true,
    live,
    portable: (world) => withHandler(world, live),
  });
  if (typeof result === "string") throw failure ? failure.thrown : errorOf(result);
  return codec.decode(result as Uint8Array) as Value;
}
