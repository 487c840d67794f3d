// Tells a file of another match from a peer that went wrong. Hashes alone cannot: a peer with a wrong seed, config or
// snapshot never agrees with the others, and two matches with one seed agree until somebody moves. What the peers of
// a match do share is their inputs. So runs are of one match if their hashes agree over play, or if their inputs agree
// more than chance explains, allowing for a delay and for players in another order. Without evidence either way a run
// stays in, since a desync that is explained away is worse than a stray file that is explained.
import { equalBytes } from "../../bits/equal-bytes.ts";
import { isRetickError } from "../../errors.ts";
import { MAX_SHIFT_TICKS } from "../../analysis/explain/input-pattern.ts";
import { fieldOf } from "../../replay/format/header.ts";
import type { Replay } from "../../replay/index.ts";
import { reportProgress, type WorkOptions } from "../../replay/work.ts";
import { encodeInert } from "../../simulation/snapshot.ts";
import { findSharedHash, type HashTrack } from "./hash-track.ts";

/** Equal states after this many changes of the input are no coincidence. */
const CHANGES_THAT_PROVE = 3;
/** With fewer, inputs that differ may be the very fault that is looked for. */
const CHANGES_TO_JUDGE = 8;
const CHANGES_TO_SAMPLE = 200;
const MAX_SAMPLED_TICKS = 20_000;
/** Halfway from what chance gives to full agreement. */
const LEAST_KAPPA = 0.5;

/** `reason` completes "It is from another match: …". */
type Relation = { kind: "same" | "unknown" } | { kind: "other"; reason: string };

const other = (reason: string): Relation => ({ kind: "other", reason });

interface InputSample {
  /** One for each tick. */
  fingerprints: number[];
  changeCount: number;
}

/** Takes no notice of the bytes' order, so that it stays the same where a peer lists the players in another. */
function fingerprintOf(input: Uint8Array): number {
  let sum = 0;
  for (const byte of input) {
    const mixed = Math.imul(byte + 1, 0x9e3779b1);
    sum = (sum + Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) | 0;
  }
  return sum;
}

async function sampleInputs(
  replay: Replay,
  firstTick: number,
  lastTick: number,
  changes: number,
  isShared: (tick: number) => boolean = () => true,
): Promise<InputSample> {
  const sample: InputSample = { fingerprints: [], changeCount: 0 };
  try {
    for await (const records of replay.records(
      firstTick,
      Math.min(lastTick, firstTick + MAX_SAMPLED_TICKS),
    )) {
      for (const { tick, input } of records) {
        if (!isShared(tick)) continue;
        const fingerprint = fingerprintOf(input);
        if (fingerprint !== (sample.fingerprints.at(-1) ?? fingerprint)) sample.changeCount++;
        sample.fingerprints.push(fingerprint);
      }
      if (sample.changeCount >= changes) break;
    }
  } catch (error) {
    // What was read before the damage is still evidence.
    if (!isRetickError(error, "damaged")) throw error;
  }
  return sample;
}

function countsOf(values: readonly number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Cohen's kappa at the best shift: 1 for equal lists, 0 for chance. Undefined where both hold one and the same value. */
function kappaOf(ofA: readonly number[], ofB: readonly number[]): number | undefined {
  const length = Math.min(ofA.length, ofB.length);
  const [countsOfA, countsOfB] = [ofA, ofB].map((values) => countsOf(values.slice(0, length)));
  let byChance = 0;
  for (const [value, count] of countsOfA) byChance += (count * (countsOfB.get(value) ?? 0)) / length ** 2;
  if (length === 0 || byChance === 1) return undefined;
  const reach = Math.min(MAX_SHIFT_TICKS, length >> 2);
  let best = 0;
  for (let shift = -reach; shift <= reach; shift++) {
    let equalCount = 0;
    for (let at = Math.max(0, -shift); at < Math.min(length, length - shift); at++)
      if (ofA[at] === ofB[at + shift]) equalCount++;
    best = Math.max(best, equalCount / (length - Math.abs(shift)));
  }
  return (best - byChance) / (1 - byChance);
}

function declaredMatchOf({ header }: Replay): string | undefined {
  const id = fieldOf(header.metadata, "match");
  return ["string", "number", "bigint"].includes(typeof id) ? String(id) : undefined;
}

/** How run `b` stands to run `a`. */
async function relate(a: HashTrack, b: HashTrack): Promise<Relation> {
  const [ofA, ofB] = [a.replay.header, b.replay.header];
  const [idA, idB] = [declaredMatchOf(a.replay), declaredMatchOf(b.replay)];
  if (idA !== undefined && idB !== undefined)
    return idA === idB ? { kind: "same" } : other(`its metadata names the match "${idB}", not "${idA}"`);

  const firstTick = Math.max(ofA.firstTick, ofB.firstTick);
  const lastTick = Math.min(a.judgedTick, b.judgedTick);
  let lastEqualTick = -1;
  const divergentTick = findSharedHash(a, b, [firstTick, lastTick], (isEqual, tick) => {
    if (isEqual) lastEqualTick = tick;
    return !isEqual;
  });
  const startTogether = ofA.startsWithInit && ofB.startsWithInit;
  if (lastEqualTick > 0 && (divergentTick === undefined || !startTogether)) return { kind: "same" };
  const agreed = await sampleInputs(a.replay, firstTick + 1, lastEqualTick, CHANGES_THAT_PROVE);
  if (agreed.changeCount >= CHANGES_THAT_PROVE) return { kind: "same" };
  // A dump has whatever name it was imported under.
  if (ofA.name !== ofB.name && !ofA.imported)
    return other(`it is a run of "${ofB.name}", not of "${ofA.name}"`);

  // The two samples must line up, and dumps may lack different ticks.
  const isShared = (tick: number): boolean =>
    !ofA.imported || (a.hashAt(tick) !== undefined && b.hashAt(tick) !== undefined);
  const sampleOf = ({ replay }: HashTrack): Promise<InputSample> =>
    sampleInputs(replay, Math.max(firstTick, lastEqualTick) + 1, lastTick, CHANGES_TO_SAMPLE, isShared);
  const [inputsA, inputsB] = [await sampleOf(a), await sampleOf(b)];
  const kappa = kappaOf(inputsA.fingerprints, inputsB.fingerprints);
  const seedsDiffer = startTogether && String(ofA.seed) !== String(ofB.seed);
  if (kappa === undefined) {
    return seedsDiffer && !equalBytes(encodeInert(ofA.config), encodeInert(ofB.config))
      ? other("both its seed and its config differ, and it has no inputs to compare")
      : { kind: "unknown" };
  }
  const canJudge = Math.min(inputsA.changeCount, inputsB.changeCount) >= CHANGES_TO_JUDGE;
  if (kappa >= LEAST_KAPPA) return { kind: "same" };
  if (seedsDiffer)
    return other(`its seed is ${ofB.seed}, not ${ofA.seed}, and its inputs differ from those of the others`);
  return canJudge ? other("its inputs are unrelated to those of the others") : { kind: "unknown" };
}

export interface Membership {
  /** The runs of the match that most files are of. */
  members: number[];
  /** Members that never agree with another, and whose inputs do not show whether they belong. */
  doubtful: number[];
  /** By run: why it is of another match. */
  outsiders: Map<number, string>;
}

/** Sorts these runs into matches. Of two matches with as many files, the one that has the earlier run is taken. */
export async function findMembers(
  tracks: readonly HashTrack[],
  runs: readonly number[],
  work: WorkOptions,
): Promise<Membership> {
  const lengthOf = (run: number): number => tracks[run].judgedTick - tracks[run].replay.firstTick;
  const matches: number[][] = [];
  const proven = new Set<number>();

  async function matchOf(run: number): Promise<number[] | undefined> {
    let possible: number[] | undefined;
    for (const match of matches) {
      let isRuledOut = false;
      for (const member of match) {
        const { kind } = await relate(tracks[member], tracks[run]);
        if (kind === "same") return (proven.add(run).add(member), match);
        isRuledOut ||= kind === "other";
      }
      if (!isRuledOut) possible ??= match;
    }
    return possible;
  }

  // Long runs come first, since they link a peer that left early to one that joined late.
  for (const [done, run] of [...runs].sort((a, b) => lengthOf(b) - lengthOf(a)).entries()) {
    const match = await matchOf(run);
    if (match) match.push(run);
    else matches.push([run]);
    matches.sort((a, b) => b.length - a.length || Math.min(...a) - Math.min(...b));
    await reportProgress(work, done, runs.length);
  }
  const [members = [], ...others] = matches;
  const outsiders = new Map<number, string>();
  for (const run of others.flat()) {
    let reason = "it belongs with other files that are not from this match";
    for (const member of members) {
      const relation = await relate(tracks[member], tracks[run]);
      if (relation.kind !== "other") continue;
      reason = relation.reason;
      break;
    }
    outsiders.set(run, reason);
  }
  members.sort((a, b) => a - b);
  return { members, doubtful: members.filter((run) => !proven.has(run)), outsiders };
}
