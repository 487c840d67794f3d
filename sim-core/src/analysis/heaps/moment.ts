import { equalBytes } from "../../bits/equal-bytes.ts";
import type { TickResult } from "../../replay/engine/engine.ts";
import type { Resimulation } from "../../replay/engine/resimulation.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import { bytesOf } from "../../state/binary.ts";
import { previewOf } from "../../state/describe.ts";
import { ABSENT } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { type Address, addressOf, locate, readLocated } from "./address.ts";
import { outlineOf } from "./align.ts";
import { type Difference, HeapComparison } from "./compare-heaps.ts";
import { ignoreFault } from "./history.ts";
import { type HeldInstance, reachedFrom } from "./instance.ts";
import { loopRounds } from "./loop-limit.ts";
import { findNeeded, type Needed } from "./needed-differences.ts";
import type { Access } from "./writers.ts";

export interface HiddenPlace {
  path: string;
  /** The tick that came next when the heaps were compared. */
  nextTick: number;
  donorText: string;
  receiverText: string;
  /** Whether the donor holds an object of a module or of the config, and the receiver a copy. */
  isConstant: boolean;
  /** Where the donor holds the same object too, while the receiver has an equal one of its own here. */
  sharedPath?: string;
  /** Whether the state leads to it, so that `save` and `load` answer for it. */
  isInState: boolean;
  /** For a field of a pooled object: the heap that has it. The other's text is of its new object after the tick. */
  staleIn?: "donor" | "receiver";
  /** Whether the hash covers it, as it does a field that `draw` wrote. */
  isHashed: boolean;
  /** Whether this place and the others of its moment make the receiver come out as the donor does. */
  isProven: boolean;
  donorWrite?: Access;
  receiverWrite?: Access;
  /** In the tick that differs. */
  read?: Access;
}

export interface Found extends HiddenPlace {
  difference: Difference;
  addresses: [donor: Address | undefined, receiver: Address | undefined];
}

const MAX_NAMED_PLACES = 20;
export const MAX_TRACED_PLACES = 3;
const MAX_EXPERIMENTS = 240;
/** For all experiments at one moment. */
const MAX_STEPS = 24_000;
const FEWEST_EXPERIMENTS = 8;
const ROUNDS = { perRoundOfSoundRun: 20, spare: 1e6 };
const PREVIEW_LENGTH = 60;

const textOf = (value: unknown): string => (value === ABSENT ? "absent" : previewOf(value, PREVIEW_LENGTH));

/** The experiments on two heaps at one moment. */
export class Moment {
  differenceCount = 0;
  private readonly donor: HeldInstance;
  private readonly receiver: HeldInstance;
  private readonly tick: number;
  private readonly work: WorkOptions;
  private comparisons: HeapComparison[] = [];
  private roundLimit = Infinity;
  private wanted: TickResult | undefined;
  private own: TickResult | undefined;

  constructor(donor: HeldInstance, receiver: HeldInstance, tick: number, work: WorkOptions) {
    this.donor = donor;
    this.receiver = receiver;
    this.tick = tick;
    this.work = work;
  }

  /** Gives false if there is nothing to explain. */
  async measure(wanted?: TickResult): Promise<boolean> {
    const { donor, receiver, tick } = this;
    loopRounds.count = 0;
    donor.rewind();
    this.wanted = wanted ?? (await donor.playback.resultAt(tick));
    receiver.rewind();
    this.own = await receiver.playback.resultAt(tick);
    this.roundLimit = ROUNDS.perRoundOfSoundRun * loopRounds.count + ROUNDS.spare;
    this.rewind();
    // A generator that a checkpoint cannot put back would make each experiment differ from the last.
    const isRepeatable = receiver.omissions.length === 0 || (await this.resultWith([])) === this.own;
    return this.wanted !== undefined && this.wanted !== this.own && isRepeatable;
  }

  compare(): HeapComparison {
    const comparison = new HeapComparison(this.donor, this.receiver);
    this.differenceCount ||= comparison.differences.length;
    this.comparisons.push(comparison);
    return comparison;
  }

  async suffices(differences: readonly Difference[]): Promise<boolean> {
    return differences.length > 0 && (await this.resultWith(differences)) === this.wanted;
  }

  async findNeeded(differences: readonly Difference[]): Promise<Needed | undefined> {
    const stepCount = this.tick + 1 - this.receiver.nextTick;
    const budget = Math.min(MAX_EXPERIMENTS, Math.floor(MAX_STEPS / Math.max(1, stepCount)));
    if (budget < FEWEST_EXPERIMENTS) return undefined;
    const resultWith = (some: readonly Difference[]): Promise<TickResult | undefined> =>
      this.resultWith(some);
    return findNeeded(differences, { resultWith, wanted: this.wanted!, own: this.own, budget });
  }

  /**
   * Where the receiver takes an object from a pool, the donor may make a new one, so that the two meet only in the
   * tick. Comparing after it shows which fields of the pooled object were stale.
   */
  async findStaleFields({ differences }: Needed, { paired }: HeapComparison): Promise<Needed | undefined> {
    const { donor, receiver, tick } = this;
    const spare = reachedFrom(
      differences.map((one) => one.receiver.value),
      receiver.paths.places,
    );
    for (const object of spare) if (paired.has(object) || receiver.loaded.has(object)) spare.delete(object);
    if (spare.size === 0) return undefined;
    await donor.playback.resultAt(tick);
    await receiver.playback.resultAt(tick);
    const stale = this.compare().differences.filter((one) => spare.has(one.receiver.holder!));
    this.rewind();
    return this.findNeeded(stale);
  }

  /** The same for a pool that the donor has, and a restored receiver lacks. */
  async findDonorStaleFields({ differences }: Needed): Promise<Found[]> {
    if (!differences.some(({ donor }) => isObject(donor.value))) return [];
    const reversed = new Moment(this.receiver, this.donor, this.tick, this.work);
    if (!(await reversed.measure())) return [];
    const swapped = differences.map((one) => ({ ...one, receiver: one.donor }));
    const stale = await reversed.findStaleFields(
      { differences: swapped, isProven: true },
      reversed.compare(),
    );
    return (stale?.isProven ? reversed.describe(stale, true) : []).map((place) => ({
      ...place,
      staleIn: "donor",
      addresses: [place.addresses[1], undefined],
      donorText: place.receiverText,
      receiverText: place.donorText,
    }));
  }

  /** `isDonorLater` says that the heaps were compared after the tick, so that the donor's places do not exist yet. */
  describe({ differences, isProven }: Needed, isDonorLater = false): Found[] {
    const { donor, receiver } = this;
    this.rewind();
    const named = differences.slice(0, MAX_NAMED_PLACES);
    const indexes = [donor, receiver].map(({ paths }) => paths.index(null));
    const addresses = [donor, receiver].map(({ machine, paths }, side) => {
      // A global's path is looked up among those of the instance that is active.
      machine.instance.activate?.();
      return named.map((one) => addressOf(side === 0 ? one.donor : one.receiver, indexes[side], paths));
    });
    const found = named.flatMap((difference, at): Found[] => {
      const [ofDonor, ofReceiver] = [isDonorLater ? undefined : addresses[0][at], addresses[1][at]];
      const address =
        difference.receiver.value === ABSENT ? (ofDonor ?? ofReceiver) : (ofReceiver ?? ofDonor);
      if (!address) return [];
      const isInState =
        this.comparisons.length === 0 ||
        this.comparisons.some(({ inState }) => inState.has(difference.receiver.holder));
      const isConstant = isInState && this.isCopiedConstant(difference);
      const [held, other] = [difference.donor.value, difference.receiver.value];
      const heldPath =
        isObject(held) && isObject(other) && !isConstant && !isDonorLater
          ? indexes[0].ofObject(held)
          : undefined;
      const value =
        isDonorLater && address.kind !== "contents"
          ? readLocated(locate(address, receiver.paths, receiver.machine))[0]
          : difference.receiver.value;
      return [
        {
          ...{
            difference,
            isProven,
            isConstant,
            staleIn: isDonorLater ? ("receiver" as const) : undefined,
            isInState,
            isHashed: false,
            nextTick: receiver.nextTick,
          },
          path: (isConstant && address.keyPath) || address.path,
          sharedPath:
            heldPath !== ofDonor?.path && outlineOf(held) === outlineOf(other) ? heldPath : undefined,
          addresses: [ofDonor, ofReceiver],
          donorText: textOf(difference.donor.value),
          receiverText: textOf(value),
        },
      ];
    });
    for (const place of found.slice(0, MAX_TRACED_PLACES))
      place.isHashed =
        !place.isConstant &&
        receiver.nextTick > 0 &&
        this.changes(place.difference, (run) => Uint32Array.of(run.hash()));
    return found;
  }

  /** Whether `save` keeps the value: if so, it gives other data once the value is transplanted. */
  isSaved(difference: Difference): boolean {
    return this.changes(difference, (run) => {
      const { saved, shown } = run.capture();
      return saved ?? shown;
    });
  }

  /** Whether the donor has a constant as the value or among the keys, and the receiver an equal object of its own. */
  private isCopiedConstant({ donor: ofDonor, receiver: ofReceiver }: Difference): boolean {
    const { machine, paths, loaded } = this.donor;
    const ofConfig = reachedFrom([machine.config], paths.places);
    const isCopyOf = (constant: unknown, copy: unknown): boolean =>
      isObject(constant) &&
      (loaded.has(constant) || ofConfig.has(constant)) &&
      isObject(copy) &&
      !this.receiver.loaded.has(copy) &&
      outlineOf(constant) === outlineOf(copy);
    if (ofDonor.kind !== "entries" || !isObject(ofDonor.key))
      return (
        ofDonor.kind !== "contents" && ofDonor.kind !== "order" && isCopyOf(ofDonor.value, ofReceiver.value)
      );
    const [keys, otherKeys] = [ofDonor, ofReceiver].map(({ holder }) => [...(holder as Set<unknown>).keys()]);
    return ofDonor.value === ABSENT
      ? keys.some((key) => isCopyOf(key, ofReceiver.key))
      : otherKeys.some((key) => isCopyOf(ofDonor.key, key));
  }

  private changes(difference: Difference, look: (run: Resimulation) => ArrayBufferView): boolean {
    try {
      const { run } = this.receiver.playback;
      const before = bytesOf(look(run));
      this.rewind();
      difference.transplant();
      return this.limited(() => !equalBytes(before, bytesOf(look(run))));
    } catch (error) {
      return ignoreFault(error) ?? false;
    } finally {
      this.rewind();
    }
  }

  private limited<Result>(work: () => Result): Result {
    Object.assign(loopRounds, { count: 0, limit: this.roundLimit });
    try {
      return work();
    } finally {
      loopRounds.limit = Infinity;
    }
  }

  private rewind(withDonor = true): void {
    if (withDonor) this.donor.rewind();
    this.receiver.rewind();
    for (const { moved } of this.comparisons) moved.clear();
  }

  private async resultWith(differences: readonly Difference[]): Promise<TickResult | undefined> {
    await reportProgress(this.work, 0, 1);
    for (const difference of differences) difference.transplant();
    Object.assign(loopRounds, { count: 0, limit: this.roundLimit });
    try {
      return await this.receiver.playback.resultAt(this.tick);
    } finally {
      loopRounds.limit = Infinity;
      this.rewind(this.comparisons.some(({ moved }) => moved.size > 0));
    }
  }
}
