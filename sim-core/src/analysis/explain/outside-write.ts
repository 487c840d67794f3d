import { diffStates } from "../../diff/index.ts";
import { recordsOf, scriptOf } from "../../replay/engine/script.ts";
import { isSimulationFault } from "../../replay/engine/resimulation.ts";
import type { Replay, WorkOptions } from "../../replay/index.ts";
import type { WriteStack } from "../../replay/recording/outside-writes.ts";
import { decodeInert, shownStateOf, type SimulationBundle, type StackFrame } from "../../simulation/index.ts";
import { parsePath, RANDOM_PATH } from "../../state/index.ts";
import { type Culprit, culpritAt, distinctCulprits } from "../culprit.ts";
import { counted } from "../shown.ts";
import { sourceLineOf } from "../source-line.ts";
import { drawsBetween } from "../trace/draws.ts";
import type { Verdict } from "./explanation.ts";
import type { Side } from "./side.ts";
import { describeChanges } from "./wording.ts";

const REMEDY =
  "Only `step` may change the state or draw from ctx.random. Give render, UI and preview code their own copy of the state and their own " +
  "random generator, and send any change to the game as input.";

/** How far before a divergence a draw is looked for where not every tick has a hash. */
const MAX_UNHASHED_TICKS = 1024;

/** A file may hold any data in a mark. */
export function framesOfWrite(write: WriteStack | undefined): StackFrame[] {
  const frames: (Partial<StackFrame> | null)[] = Array.isArray(write?.stack) ? write.stack : [];
  return frames.filter(
    (frame): frame is StackFrame => typeof frame?.file === "string" && typeof frame.line === "number",
  );
}

/** The stacks of what happened between this tick and the one before. */
export async function stacksBefore(
  replay: Replay,
  tick: number,
): Promise<{ key: string; write: WriteStack | undefined }[]> {
  if (tick <= replay.firstTick) return [];
  return (await replay.record(tick - 1)).marks
    .filter(({ kind }) => kind === "write")
    .map(({ label, data }) => ({ key: label, write: decodeInert(data) as WriteStack | undefined }));
}

/** The lines that wrote or drew before this tick. Those that wrote one of the changed `paths` come first. */
export async function outsideCulprits(
  replay: Replay,
  tick: number,
  paths: readonly string[],
  bundle: SimulationBundle | undefined,
  run?: Side["label"],
): Promise<Culprit[]> {
  const lastKeysOf = (path: string): string[] =>
    path === RANDOM_PATH
      ? [path]
      : parsePath(path)
          .flatMap((part) => (part.kind === "field" ? part.name : []))
          .slice(-2);
  const culprits = (await stacksBefore(replay, tick)).flatMap(({ key, write }) => {
    const path =
      paths.find((changed) => lastKeysOf(changed).at(-1) === key) ??
      paths.find((changed) => lastKeysOf(changed)[0] === key);
    const when = `between ticks ${tick - 1} and ${tick}`;
    const proven = write?.isExact === true;
    const reason =
      key === RANDOM_PATH
        ? `It drew a random number from the simulation's generator ${when}.`
        : proven
          ? `It wrote ${path ?? key} ${when}.`
          : `It was the last line to read ${key} before that changed, ${when}.`;
    const stack = framesOfWrite(write);
    return culpritAt(sourceLineOf(stack, bundle), { role: "outside-write", proven, reason, path, run });
  });
  const rank = ({ path }: Culprit): number => (path === undefined ? paths.length : paths.indexOf(path));
  return distinctCulprits(culprits.sort((a, b) => rank(a) - rank(b)));
}

async function bundleOf({ replay, reproduction }: Side): Promise<SimulationBundle | undefined> {
  return reproduction?.code.bundle ?? (await replay.code());
}

function describeDraws(name: string, from: bigint, to: bigint): string | undefined {
  const drawCount = drawsBetween(from, to);
  return drawCount
    ? `${name} drew ${counted(drawCount, "random number")} from the simulation's generator between those ticks.`
    : undefined;
}

async function examineWrite(
  side: Side,
  tick: number,
): Promise<{ sentence: string; culprits: Culprit[] } | undefined> {
  const { replay, name, label } = side;
  const { write } = await scriptOf(replay).record(tick);
  if (!write) return undefined;
  const changes = diffStates(shownStateOf(write.before), shownStateOf(write.after));
  const draws =
    changes[0]?.path === RANDOM_PATH
      ? describeDraws(name, write.before.random, write.after.random)
      : undefined;
  return {
    sentence:
      draws ??
      `In ${name}, ${describeChanges(changes, [{ name: "the step's result" }, { name: "the state that the next step got" }])}.`,
    culprits: await outsideCulprits(
      replay,
      tick,
      changes.slice(0, 200).map(({ path }) => path),
      await bundleOf(side),
      label,
    ),
  };
}

const causeBefore = (tick: number): string =>
  `The cause is a write from outside the simulation, between ticks ${tick - 1} and ${tick}.`;

export async function writeVerdict(
  [a, b]: readonly [Side, Side],
  tick: number,
  evidence: string[],
): Promise<Verdict> {
  const [ofA, ofB] = [await examineWrite(a, tick), a === b ? undefined : await examineWrite(b, tick)];
  const found = [ofA, ofB].filter((write) => write !== undefined);
  // A line that both runs went through is less likely to be what tells them apart.
  const all = found.flatMap(({ culprits }) => culprits);
  const isShared = ({ file, line }: Culprit): number =>
    all.filter((other) => other.file === file && other.line === line).length;
  const culprits = distinctCulprits([...all].sort((x, y) => isShared(x) - isShared(y)));
  return {
    cause: "outside-write",
    run: ofA ? (ofB ? "both" : "a") : "b",
    sentences: [causeBefore(tick), ...found.map(({ sentence }) => sentence), ...evidence],
    culprits,
    remedy:
      culprits.length > 0
        ? REMEDY
        : `${REMEDY} To find the line that wrote, record again with \`guard: true\`.`,
  };
}

/**
 * A recording with only keyframes has no states around a draw between steps, but its mark has the generator's. The
 * draw is the cause if the run reproduces once the generator is moved there.
 */
export async function drawVerdict(side: Side, work: WorkOptions): Promise<Verdict | undefined> {
  const { replay, reproduction, name, label } = side;
  const tick = reproduction?.divergenceTick;
  if (!reproduction || tick === undefined || tick <= replay.firstTick) return undefined;
  const { engine, script } = reproduction;
  const records = await recordsOf(script, Math.max(replay.firstTick, tick - MAX_UNHASHED_TICKS), tick);
  const since = records.slice(
    Math.max(
      0,
      records.findLastIndex((record) => record.tick < tick && record.hash !== undefined),
    ),
    -1,
  );
  const moves = new Map<number, bigint>();
  for (const record of since.filter(({ marks }) => marks.length > 0))
    for (const { key, write } of await stacksBefore(replay, record.tick + 1))
      if (key === RANDOM_PATH && typeof write?.random === "bigint" && write.random > 0n)
        moves.set(record.tick, write.random);
  if (moves.size === 0) return undefined;

  const [[before, moved]] = moves;
  let sentence: string | undefined;
  try {
    const run = await engine.run({
      script,
      from: reproduction.start,
      to: tick,
      work,
      onTick({ machine: { random }, tick: at }) {
        if (at === before) sentence = describeDraws(name, random.getState(), moved);
        if (moves.has(at)) random.setState(moves.get(at)!);
      },
    });
    if (run.hash() !== records.at(-1)!.hash) return undefined;
  } catch (error) {
    if (isSimulationFault(error)) return undefined;
    throw error;
  }
  return {
    cause: "outside-write",
    run: label,
    sentences: [
      causeBefore(before + 1),
      ...(sentence ? [sentence] : []),
      `With the same draws added, the replay of ${name} reproduces that tick.`,
    ],
    culprits: await outsideCulprits(replay, before + 1, [RANDOM_PATH], await bundleOf(side), label),
    remedy: REMEDY,
  };
}
