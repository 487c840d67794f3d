// Goes through the hashes of a match once, and keeps its runs in groups that have the same state.
//
// When the hashes within a group differ, its largest side stays the group, and each other side is a split and a group
// of its own. When two groups have the same hash, they are one again. Where hashes are sparse, a run may have none at
// the tick of a split; it then goes to the side that it agrees with at its next hash, so that it is still counted.
import type { TickRange } from "../../replay/index.ts";
import { reportProgress, type WorkOptions } from "../../replay/work.ts";
import { findSharedHash, type HashTrack } from "./hash-track.ts";

const STEPS_PER_REPORT = 4096;

/** Runs are given by their position in the list that was grouped. */
export interface Divergence {
  /** The first tick at which the recorded hashes show it. */
  tick: number;
  runs: number[];
  /** The side that they diverged from. */
  others: number[];
  /** There were as many runs on each side, so `others` is merely the side of the run that was given first. */
  isTie: boolean;
  /** Whether all of these had diverged from the majority before. */
  isInMinority: boolean;
  /** By run, for both sides: the tick since which it had been in the group. */
  sinceTicks: Map<number, number>;
}

export interface RunCourse {
  /** Where its state is not the majority's. */
  divergentRanges: (TickRange & { rejoins: boolean })[];
  /** The ticks at which another run has a hash too. */
  comparedTickCount: number;
  comparedRange?: TickRange;
  /** For a late joiner that began with the state of a minority: a run of that minority. */
  joinedRun?: number;
  /** For a late joiner that found only minorities, and agrees with none of them. */
  joinsAfterMajority?: boolean;
}

interface Member extends RunCourse {
  run: number;
  track: HashTrack;
  lastTick: number;
  /** The tick of the step that threw, or -1. */
  failureTick: number;
  position: number;
  /** The tick of the hash at `position`. */
  nextTick: number;
  sinceTick: number;
  isDivergent: boolean;
}

interface Group {
  members: Member[];
  isMajority: boolean;
}

interface Side {
  hash: number;
  members: Member[];
}

const firstRunOf = (members: readonly Member[]): number => Math.min(...members.map(({ run }) => run));
const largestFirst = (a: { members: Member[] }, b: { members: Member[] }): number =>
  b.members.length - a.members.length || firstRunOf(a.members) - firstRunOf(b.members);
const runsOf = (members: readonly Member[]): number[] => members.map(({ run }) => run).sort((a, b) => a - b);

function partition<Key>(members: readonly Member[], keyOf: (member: Member) => Key): Map<Key, Member[]> {
  const parts = new Map<Key, Member[]>();
  for (const member of members) {
    const key = keyOf(member);
    if (!parts.get(key)?.push(member)) parts.set(key, [member]);
  }
  return parts;
}

/** Whether a run agrees with any of these at the next tick at which it can be compared with one, if there is any. */
function agreesNext(member: Member, peers: readonly Member[], tick: number): boolean | undefined {
  let [earliestTick, agrees]: [number, boolean | undefined] = [member.lastTick, undefined];
  for (const peer of peers) {
    findSharedHash(member.track, peer.track, [tick, Math.min(earliestTick, peer.lastTick)], (isEqual, at) => {
      agrees = isEqual || (at === earliestTick && agrees === true);
      earliestTick = at;
      return true;
    });
  }
  return agrees;
}

class Sweep {
  readonly divergences: Divergence[] = [];
  private readonly members: readonly Member[];
  private groups: Group[] = [];
  private tick = -1;
  private readonly seenHashes = new Set<number>();

  constructor(members: readonly Member[]) {
    this.members = members;
  }

  async run(work: WorkOptions): Promise<void> {
    const { members } = this;
    // The ticks at which a run begins, throws or is over.
    const events = members.flatMap(({ track, lastTick, failureTick }) => [
      track.replay.firstTick,
      lastTick + 1,
      failureTick,
    ]);
    const eventTicks = [...new Set(events)].filter((tick) => tick >= 0).sort((a, b) => a - b);
    const [firstTick, endTick] = [eventTicks[0], eventTicks[eventTicks.length - 1]];
    let nextHashTick = Infinity;
    for (let event = 0, stepCount = 0; event < eventTicks.length;) {
      this.tick = Math.min(nextHashTick, eventTicks[event]);
      if (this.tick === eventTicks[event]) {
        event++;
        this.updateMembers();
      }
      if (!this.isSettled()) this.regroup();
      nextHashTick = this.advance();
      if (stepCount++ % STEPS_PER_REPORT === 0)
        await reportProgress(work, this.tick - firstTick, endTick - firstTick);
    }
  }

  private updateMembers(): void {
    const { tick } = this;
    for (const group of [...this.groups]) {
      if (group.members.some(({ failureTick }) => failureTick === tick)) this.splitByFailure(group);
    }
    for (const group of this.groups) group.members = group.members.filter(({ lastTick }) => lastTick >= tick);
    this.tidy();
    for (const member of this.members) {
      if (member.track.replay.firstTick === tick && member.lastTick >= tick) this.admit(member);
    }
  }

  /**
   * A run that agrees with no group goes to the majority, and diverges from it at its first hash. Where all of the
   * majority have ended, it takes their place: to differ from runs that went wrong is no fault.
   */
  private admit(member: Member): void {
    const answers = this.groups.map(({ members }) => agreesNext(member, members, this.tick));
    const group = this.groups[answers.indexOf(true)] ?? this.groups.find(({ isMajority }) => isMajority);
    if (!group) {
      member.joinsAfterMajority = this.groups.length > 0;
      return void this.groups.unshift({ members: [member], isMajority: true });
    }
    if (!group.isMajority) member.joinedRun = firstRunOf(group.members);
    this.move([member], group);
  }

  /** Whether the hashes of this tick change no group, which holds for nearly every tick. */
  private isSettled(): boolean {
    const { groups, tick, seenHashes } = this;
    if (groups.length > 1) seenHashes.clear();
    for (const { members } of groups) {
      let groupHash = -1;
      for (const { nextTick, track, position } of members) {
        if (nextTick !== tick) continue;
        if (groupHash === -1) groupHash = track.hashes[position];
        else if (groupHash !== track.hashes[position]) return false;
      }
      if (groupHash === -1 || groups.length === 1) continue;
      // As a signed integer, the engine need not allocate it.
      if (seenHashes.has(groupHash | 0)) return false;
      seenHashes.add(groupHash | 0);
    }
    return true;
  }

  /** Moves past this tick's hashes, and gives the next tick that has any. */
  private advance(): number {
    const { members, tick } = this;
    let [hashCount, nextTick] = [0, Infinity];
    for (const member of members) if (member.nextTick === tick) hashCount++;
    for (const member of members) {
      if (member.nextTick === tick) {
        if (hashCount > 1) {
          member.comparedTickCount++;
          (member.comparedRange ??= { firstTick: tick, lastTick: tick }).lastTick = tick;
        }
        const next = member.track.tickAt(++member.position);
        member.nextTick = next > member.lastTick ? Infinity : next;
      }
      if (member.nextTick < nextTick) nextTick = member.nextTick;
    }
    return nextTick;
  }

  private sidesOf({ members }: Group): Side[] {
    const { tick } = this;
    const hashed = members.filter(({ nextTick }) => nextTick === tick);
    const byHash = partition(hashed, ({ track, position }) => track.hashes[position]);
    const sides = [...byHash].map(([hash, members]) => ({ hash, members }));
    if (sides.length < 2) return sides;
    const unhashed = members.filter(({ nextTick }) => nextTick !== tick);
    const chosen = unhashed.map((member) => sides.filter((side) => agreesNext(member, side.members, tick)));
    // One that agrees with no side, or with several that have come together by then, says nothing about this tick.
    unhashed.forEach((member, at) => chosen[at].length === 1 && chosen[at][0].members.push(member));
    return sides.sort(largestFirst);
  }

  private regroup(): void {
    const groupsByHash = new Map<number, Group>();
    for (const [group, sides] of this.groups.map((group) => [group, this.sidesOf(group)] as const)) {
      const remaining: Side[] = [];
      for (const side of sides) {
        const joined = groupsByHash.get(side.hash);
        if (joined) this.move(side.members, joined, group);
        else remaining.push(side);
      }
      const groups = this.split(
        group,
        remaining.map(({ members }) => members),
      );
      remaining.forEach(({ hash }, at) => groupsByHash.set(hash, groups[at]));
    }
    this.tidy();
  }

  /** A step that throws has no hash, but it is as much of a result. */
  private splitByFailure(group: Group): void {
    const { tick } = this;
    const stepped = group.members.filter(
      ({ lastTick, failureTick }) => lastTick >= tick || failureTick === tick,
    );
    const byOutcome = partition(stepped, ({ failureTick, track: { replay } }) =>
      failureTick === tick ? `${replay.failure!.name}: ${replay.failure!.message}` : undefined,
    );
    const sides = [...byOutcome.values()].map((members) => ({ members })).sort(largestFirst);
    this.split(
      group,
      sides.map(({ members }) => members),
    );
  }

  /** The first side stays in the group. Gives each side's group. */
  private split(group: Group, [staying, ...leaving]: Member[][]): Group[] {
    const groups = leaving.map((members): Group => {
      this.divergences.push({
        tick: this.tick,
        runs: runsOf(members),
        others: runsOf(staying),
        isTie: members.length === staying.length,
        isInMinority: !group.isMajority,
        sinceTicks: new Map([...members, ...staying].map(({ run, sinceTick }) => [run, sinceTick])),
      });
      const own = { members: [], isMajority: false };
      this.move(members, own, group);
      return own;
    });
    this.groups.push(...groups);
    return [group, ...groups];
  }

  private move(members: readonly Member[], to: Group, from?: Group): void {
    const { tick } = this;
    if (from) from.members = from.members.filter((member) => !members.includes(member));
    const isMerge = to.members.length > 0;
    to.members.push(...members);
    for (const member of members) {
      if (isMerge) member.sinceTick = tick;
      if (member.isDivergent !== to.isMajority) continue;
      member.isDivergent = !to.isMajority;
      const lastTick = Math.max(tick, member.lastTick);
      if (member.isDivergent) member.divergentRanges.push({ firstTick: tick, lastTick, rejoins: false });
      else Object.assign(member.divergentRanges.at(-1)!, { lastTick: tick - 1, rejoins: true });
    }
  }

  /** The majority comes first, so that where two groups meet, the other one joins it. */
  private tidy(): void {
    this.groups = this.groups
      .filter(({ members }) => members.length > 0)
      .sort((a, b) => Number(b.isMajority) - Number(a.isMajority) || largestFirst(a, b));
  }
}

export interface SweepResult {
  divergences: Divergence[];
  courses: Map<number, RunCourse>;
}

/** `end` names the last tick of each run that counts. */
export async function sweep(
  tracks: readonly HashTrack[],
  runs: readonly number[],
  end: "finalTick" | "judgedTick",
  work: WorkOptions,
): Promise<SweepResult> {
  const members = runs.map((run): Member => {
    const track = tracks[run];
    const { replay, [end]: lastTick } = track;
    return {
      run,
      track,
      lastTick,
      failureTick: replay.failure && lastTick === replay.lastTick ? replay.failure.tick : -1,
      position: 0,
      nextTick: track.tickAt(0) > lastTick ? Infinity : track.tickAt(0),
      sinceTick: replay.firstTick,
      isDivergent: false,
      divergentRanges: [],
      comparedTickCount: 0,
      comparedRange: undefined,
      joinedRun: undefined,
      joinsAfterMajority: false,
    };
  });
  const sweeping = new Sweep(members);
  await sweeping.run(work);
  const courseOf = (member: Member): RunCourse => {
    const { divergentRanges, comparedTickCount, comparedRange, joinedRun, joinsAfterMajority } = member;
    return { divergentRanges, comparedTickCount, comparedRange, joinedRun, joinsAfterMajority };
  };
  return {
    divergences: sweeping.divergences,
    courses: new Map(members.map((member) => [member.run, courseOf(member)])),
  };
}
