// What to say beside a value that is not hashed, or in place of one that cannot be had.
import { RetickError } from "../../errors.ts";
import type { Replay } from "../../replay/index.ts";

const MEMBER = "A private or an ignored field";

export function needsCode({ header }: Replay, what = MEMBER): RetickError {
  if (header.imported)
    return new RetickError("bad-path", `${what} is not in the dump, which has only the state.`);
  const message = `${what} is not hashed, so no replay stores it. It is read from a re-simulation, which needs the code.`;
  return new RetickError("no-code", message, { remedyCode: "give-code" });
}

export function noHeap(what = MEMBER, tick: number, hasBundle = true): RetickError {
  if (!hasBundle)
    return new RetickError(
      "no-code",
      `${what} can be read only if the code is a bundle, and this code is not a bundle.`,
    );
  const message = `${what} can be read only by re-simulating from the first tick, which does not reproduce the recorded state of tick ${tick}.`;
  return new RetickError("bad-path", message, { tick, remedyCode: "explain" });
}

export function caveatOnStart({ header }: Replay): string | undefined {
  if (header.startsWithInit) return undefined;
  return (
    `The recording starts in mid-game, at tick ${header.firstTick}. Variables get their initial values when the modules load, so they ` +
    "may differ from those that the game had."
  );
}

export function caveatsOn(what: string, replay: Replay): string[] {
  const sentences = [`The recording cannot confirm ${what}, which is not hashed.`, caveatOnStart(replay)];
  return sentences.filter((sentence) => sentence !== undefined);
}
