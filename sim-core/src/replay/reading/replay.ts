import { coreClasses } from "../../core-type.ts";
import { RetickError } from "../../errors.ts";
import { allCoreClasses } from "../../primitives/core-classes.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { encodeInert, type Snapshot, withKeysOf } from "../../simulation/snapshot.ts";
import { readAsset, readCode, readSetup, type SetupAmbient } from "../format/attachment-chunks.ts";
import { ChunkType, chunkTypeName } from "../format/chunk.ts";
import { readFailure } from "../format/failure-chunk.ts";
import { readHeader, type ReplayHeader } from "../format/header.ts";
import type { ChunkEntry } from "../format/index-chunk.ts";
import { checkLimit, damaged, MAX_CHAIN_BYTES } from "../format/limits.ts";
import { byteLengthOf } from "../format/sliced.ts";
import { type Failure, NO_MARKS, type TickRange, type TickRecord } from "../tick-record.ts";
import { serialQueue } from "../work.ts";
import type { ReplaySource } from "./byte-source.ts";
import { ChunkFile } from "./chunk-file.ts";
import { outOfOrder } from "./contents.ts";
import { StateStore } from "./state-store.ts";
import { type HashBatch, splitAtGaps, TickStore } from "./tick-store.ts";

// A replay may hold classes that the program which reads it does not import.
Object.assign(coreClasses, allCoreClasses);

export interface OpenOptions {
  /** Checks every chunk now, and opens up to the first bad one. Otherwise each is checked when it is read. */
  scan?: boolean;
}

function describeStop({ listing: { stop }, size }: ChunkFile): string | undefined {
  if (!stop) return undefined;
  const lostBytes = size - stop.byteOffset;
  if (stop.reason === "damaged")
    return `is damaged at byte ${stop.byteOffset}, so its last ${lostBytes} bytes are not read`;
  return lostBytes === 0
    ? "has no end marker, so the recording was not finished"
    : `is cut off, and its last ${lostBytes} bytes are not a complete chunk`;
}

export function assertNotImported({ header }: Replay): void {
  if (!header.imported) return;
  throw new RetickError(
    "no-code",
    "This needs to re-simulate the run, but the replay was imported from a dump and cannot be re-simulated. You can still show, search and compare its states.",
  );
}

/** An open replay file. It runs no code, and reads only what is asked for. */
export class Replay {
  readonly header: ReplayHeader;
  readonly firstTick: number;
  readonly lastTick!: number;
  /** The last tick that no rollback could still change. Only ticks up to it are compared between runs. */
  readonly confirmedTick!: number;
  /** Whether the file was read up to its end marker. */
  readonly complete!: boolean;
  /** What was lost, if the file is not complete. */
  readonly damage!: string | undefined;
  private readonly file: ChunkFile;
  private readonly ticks: TickStore;
  private readonly states: StateStore;
  private readonly inTurn = serialQueue();
  /** Set by `withCode`, after which the file's own code does not count. */
  private isCodeReplaced = false;
  private recordedFailure: Failure | undefined;
  private readCode: (() => Promise<SimulationBundle>) | undefined;
  private loadedCode: Promise<SimulationBundle> | undefined;
  private loadedAssets: Promise<Map<string, Uint8Array>> | undefined;

  private constructor(file: ChunkFile, header: ReplayHeader) {
    this.file = file;
    this.header = header;
    this.firstTick = header.firstTick;
    this.measure();
    this.states = new StateStore(file, this);
    this.ticks = new TickStore(file, this.states, this.firstTick);
  }

  static async open(source: ReplaySource, options: OpenOptions = {}): Promise<Replay> {
    const file = await ChunkFile.open(source, options.scan ?? false);
    const [headerEntry] = file.contents.ofType(ChunkType.header);
    if (!headerEntry)
      throw damaged(
        `The replay ${describeStop(file) ?? "is damaged"}. It has no complete header, so nothing in it can be read.`,
      );
    const replay = new Replay(file, await file.read(headerEntry, readHeader));
    await replay.loadFailure();
    return replay;
  }

  get formatVersion(): number {
    return this.file.formatVersion;
  }

  /** Whether reading stopped at bytes that are wrong, as opposed to a file that is only cut off. */
  get corrupt(): boolean {
    return this.file.listing.stop?.reason === "damaged";
  }

  get byteSize(): number {
    return this.file.size;
  }

  get hasCode(): boolean {
    return this.readCode !== undefined && !this.header.imported;
  }

  /** @internal No step led to a recording's first tick, so that has no input. A dump's first line may have one. */
  get firstInputTick(): number {
    return this.header.imported ? this.firstTick : this.firstTick + 1;
  }

  /** The ticks that the run has. It is one range, unless the replay was imported from a dump with gaps. */
  get tickRanges(): TickRange[] {
    if (!this.header.imported) return [{ firstTick: this.firstTick, lastTick: this.lastTick }];
    const ranges: TickRange[] = [];
    for (const entry of this.file.contents.overlapping(ChunkType.states, this.firstTick, this.lastTick)) {
      const lastTick = Math.min(entry.lastTick, this.lastTick);
      const open = ranges.at(-1);
      if (open?.lastTick === entry.firstTick - 1) open.lastTick = lastTick;
      else ranges.push({ firstTick: entry.firstTick, lastTick });
    }
    return ranges;
  }

  /** The step that ended the run by throwing, if one did. */
  get failure(): Failure | undefined {
    return this.recordedFailure;
  }

  get keyframeTicks(): number[] {
    return this.file.contents
      .overlapping(ChunkType.keyframe, this.firstTick, this.lastTick)
      .map(({ firstTick }) => firstTick);
  }

  sizeByChunkType(): Record<string, number> {
    const sizes: Record<string, number> = {};
    for (const { type, byteLength } of this.file.listing.entries) {
      const name = chunkTypeName(type);
      sizes[name] = (sizes[name] ?? 0) + byteLength;
    }
    return sizes;
  }

  async code(): Promise<SimulationBundle | undefined> {
    return (this.loadedCode ??= this.readCode?.());
  }

  /** The same replay, read as if it held this code, or none. The file is not changed. */
  withCode(bundle: SimulationBundle | undefined): Replay {
    const replay = new Replay(this.file.copy(), this.header);
    replay.isCodeReplaced = true;
    replay.recordedFailure = this.recordedFailure;
    replay.readCode = bundle && (() => Promise.resolve(bundle));
    return replay;
  }

  /**
   * Reads what has been appended since the last call, up to the source's current `size`, and returns whether there
   * was anything. A half-written chunk is left for the next call. After a rollback, `lastTick` may be lower than before,
   * and a player discards its states for the ticks that were undone.
   * Do not call it while a seek or an analysis of this replay is under way.
   */
  readAppended(): Promise<boolean> {
    return this.inTurn(async () => {
      const { byteSize, lastTick } = this;
      const entries = await this.file.listAppended(() => {
        const keptTick = Math.min(lastTick, this.rewindSince(byteSize));
        this.measure();
        this.states.dropAfter(keptTick);
        // A marker or a late hash is about the tick that the game stood at, which may be in an earlier chunk.
        this.ticks.dropFrom(keptTick);
        this.recordedFailure = undefined;
      });
      if (!entries) return false;
      await this.loadFailure();
      // Running code holds this very map.
      if (this.loadedAssets) await this.loadAssets(entries, await this.loadedAssets);
      return true;
    });
  }

  /** The earliest tick that the game has rolled back to since the replay had this `byteSize`, or else Infinity. */
  rewindSince(byteSize: number): number {
    return this.file.contents.rewindSince(byteSize);
  }

  assets(): Promise<Map<string, Uint8Array>> {
    return (this.loadedAssets ??= this.loadAssets(this.file.contents.ofType(ChunkType.asset)));
  }

  /** The ambient values read while the modules loaded and during `setup`. */
  async setupAmbient(): Promise<SetupAmbient> {
    const [entry] = this.file.contents.ofType(ChunkType.setup);
    return entry ? this.file.read(entry, readSetup) : {};
  }

  assertTick(tick: number): void {
    if (Number.isInteger(tick) && tick >= this.firstTick && tick <= this.lastTick) return;
    throw new RetickError(
      "tick-range",
      `Tick ${tick} is out of range: the replay has ticks ${this.firstTick} to ${this.lastTick}. Choose one of those.`,
      { tick },
    );
  }

  /** A tick that a dump lacks has a record with no hash, input or marks. */
  async record(tick: number): Promise<TickRecord> {
    this.assertTick(tick);
    const { value } = await this.records(tick, tick).next();
    const found = (value as TickRecord[] | undefined)?.[0];
    return (
      found ?? { tick, input: encodeInert(undefined), hash: undefined, ambient: undefined, marks: NO_MARKS }
    );
  }

  /**
   * The records of these ticks, both ends included, in batches of about a second. The ticks of a batch follow each
   * other. Those that a dump lacks are left out.
   */
  records(firstTick = this.firstTick, lastTick = this.lastTick): AsyncGenerator<TickRecord[]> {
    const batches = this.ticks.records(Math.max(firstTick, this.firstTick), lastTick);
    return this.header.imported ? splitAtGaps(batches) : batches;
  }

  /** As `records`, without decompressing anything. A tick that a dump lacks has no hash, or is in no batch. */
  hashes(firstTick = this.firstTick, lastTick = this.lastTick): AsyncGenerator<HashBatch> {
    return this.ticks.hashes(Math.max(firstTick, this.firstTick), lastTick);
  }

  /** The state of this tick, if the file holds it. */
  async recordedState(tick: number): Promise<Snapshot | undefined> {
    this.assertTick(tick);
    const snapshot = await this.states.at(tick);
    if (!snapshot) return undefined;
    return withKeysOf(this.header, this.header.imported ? { ...snapshot, isImported: true } : snapshot);
  }

  recordedTickAtOrBefore(tick: number): number | undefined {
    return this.states.tickAtOrBefore(tick);
  }

  recordedTickAfter(tick: number): number | undefined {
    return this.states.tickAfter(tick);
  }

  keyframeTickAtOrBefore(tick: number): number | undefined {
    return this.states.tickAtOrBefore(tick, [ChunkType.keyframe]);
  }

  /** @internal Whether the recorded run took a keyframe at this tick, and so called `save`. A file that is cut may lack the keyframe. */
  wasSavedAt(tick: number): boolean {
    return [ChunkType.keyframe, ChunkType.saved].some(
      (type) => this.file.contents.atOrBefore(type, tick)?.firstTick === tick,
    );
  }

  /** @internal Whether a chunk of writes between steps covers this tick. */
  hasWritesAround(tick: number): boolean {
    return (this.file.contents.atOrBefore(ChunkType.writes, tick)?.lastTick ?? -1) >= tick;
  }

  /** Sets the fields that follow from the list of chunks. */
  private measure(): void {
    const { file, header, firstTick } = this;
    const chunks = file.contents.ofType(ChunkType.ticks);
    const stop = describeStop(file);
    const lastTick = chunks.at(-1)?.lastTick ?? -1;
    if (lastTick < firstTick || chunks[0].firstTick > firstTick) {
      throw damaged(
        `The replay of "${header.name}" ${stop ?? "is damaged"}. It holds no complete tick, so there is nothing to show.`,
      );
    }
    const { tickAfterGap } = file.contents;
    if (tickAfterGap !== undefined && !header.imported) throw outOfOrder(tickAfterGap);
    Object.assign(this, {
      lastTick,
      confirmedTick: Math.max(firstTick, Math.min(lastTick, file.contents.finalTick)),
      complete: stop === undefined,
      damage:
        stop &&
        `The replay ${stop}. Ticks ${firstTick} to ${lastTick} are intact; any later ticks ${this.corrupt ? "may be" : "are"} lost.`,
    } satisfies Partial<Replay>);
    const [codeEntry] = file.contents.ofType(ChunkType.code);
    if (!this.isCodeReplaced) this.readCode = codeEntry && (() => file.read(codeEntry, readCode));
  }

  private async loadFailure(): Promise<void> {
    const entry = this.file.contents.ofType(ChunkType.failure).at(-1);
    if (entry?.firstTick !== this.lastTick + 1) return;
    this.recordedFailure = await this.file.read(entry, (payload) => readFailure(payload, entry.firstTick));
    await this.ticks.addWrites([this.recordedFailure.record]);
  }

  private async loadAssets(
    entries: readonly ChunkEntry[],
    assets = new Map<string, Uint8Array>(),
  ): Promise<Map<string, Uint8Array>> {
    let totalBytes = byteLengthOf([...assets.values()]);
    for (const entry of entries.filter(({ type }) => type === ChunkType.asset)) {
      const [name, bytes] = await this.file.read(entry, readAsset);
      totalBytes = checkLimit("The size of all assets", totalBytes + bytes.length, MAX_CHAIN_BYTES);
      assets.set(name, bytes);
    }
    return assets;
  }
}
