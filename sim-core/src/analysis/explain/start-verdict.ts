import type { Change } from "../../diff/index.ts";
import { Random } from "../../primitives/index.ts";
import { recordsOf, scriptOf } from "../../replay/engine/script.ts";
import { RANDOM_PATH } from "../../state/index.ts";
import type { Verdict } from "./explanation.ts";
import type { Divergence, Side } from "./side.ts";
import { describeChanges, listed } from "./wording.ts";

/** A snapshot that was taken up to this many ticks early or late is recognised. */
const NEAR_TICKS = 120;

const SEND_WHOLE =
  "Send the result of `run.snapshot()` unchanged, and pass it as `from` on the joining peer. The step is not at fault.";

type Clue = { sentence: string; remedy: string };

async function findOtherTick(joiner: Side, host: Side, tick: number): Promise<Clue | undefined> {
  const { firstTick, lastTick } = host.replay;
  const range = [Math.max(firstTick, tick - NEAR_TICKS), Math.min(lastTick, tick + NEAR_TICKS)] as const;
  const found = (await recordsOf(scriptOf(host.replay), ...range)).find(({ hash }) => hash === joiner.result);
  return (
    found && {
      sentence: `It is the state that ${host.name} had at tick ${found.tick}.`,
      remedy:
        "Send the snapshot together with the tick at which it was taken, and start the joining peer at that tick.",
    }
  );
}

/** What JSON makes of a value that it cannot hold. */
function isLostInJson(sent: unknown, got: unknown): boolean {
  if (typeof sent === "number")
    return Object.is(sent, -0) ? got === 0 : !Number.isFinite(sent) && got === null;
  const isCollection = sent instanceof Map || sent instanceof Set || ArrayBuffer.isView(sent);
  return isCollection && Object.getPrototypeOf(got ?? 0) === Object.prototype;
}

function findLoss(joiner: Side, host: Side, changes: readonly Change[]): Clue | undefined {
  const every = (holds: (sent: unknown, got: unknown, change: Change) => boolean): boolean =>
    changes.length > 0 && changes.every((change) => holds(change[host.label], change[joiner.label], change));
  if (every((sent, got) => typeof sent === "number" && got === Math.fround(sent))) {
    return {
      sentence: `Each number that differs is the number in ${host.name}, rounded to 32 bits.`,
      remedy: `Keep all 64 bits of each number when the snapshot is encoded. ${SEND_WHOLE}`,
    };
  }
  if (every(isLostInJson))
    return {
      sentence: "Each value that differs was changed in the way that JSON changes it.",
      remedy: `Do not send the state as JSON. ${SEND_WHOLE}`,
    };
  const unused = new Random(joiner.replay.header.seed).getState();
  if (every((_, got, { path }) => path === RANDOM_PATH && got === unused)) {
    return {
      sentence: `The random generator of ${joiner.name} is in its initial state, so the snapshot did not include the generator.`,
      remedy: `Send the state of ctx.random with the snapshot. ${SEND_WHOLE}`,
    };
  }
  return undefined;
}

/** For runs that already differ at the first tick of one that starts in mid-game. Undefined for any others. */
export async function startVerdict({ sides, tick, changes }: Divergence): Promise<Verdict | undefined> {
  const late = sides.filter(({ replay }) => !replay.header.startsWithInit && replay.firstTick === tick);
  if (late.length === 0) return undefined;
  const joiners = late.filter(({ replay }) => !replay.header.isTrimmed);
  if (joiners.length === 0) {
    return {
      cause: "unknown",
      sentences: [
        "The cause is not in the files: the runs already differ at the first tick that both files still hold.",
      ],
      remedy: "Keep more ticks, or record from the start of the game.",
    };
  }
  const [joiner, host] = joiners.at(-1) === sides[0] ? sides : [sides[1], sides[0]];
  const clue = (await findOtherTick(joiner, host, tick)) ?? findLoss(joiner, host, changes);
  const fields = changes.length > 0 ? `: ${describeChanges(changes, sides)}` : "";
  return {
    cause: "start",
    run: joiners.length > 1 ? "both" : joiner.label,
    sentences: [
      `The cause is the state that ${listed(joiners.map(({ name }) => name))} started from at tick ${tick}${fields}.`,
      `The recording of ${joiner.name} begins there with a snapshot, so none of its steps has run yet.`,
      ...(clue ? [clue.sentence] : []),
    ],
    remedy: clue?.remedy ?? `Look at how the snapshot is taken, encoded and decoded. ${SEND_WHOLE}`,
  };
}
