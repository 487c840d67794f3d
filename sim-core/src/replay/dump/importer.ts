import { isRetickError, RetickError } from "../../errors.ts";
import { isKeyList } from "../../simulation/definition.ts";
import { Codec, HASH_VERSION } from "../../state/codec/codec.ts";
import { previewOf } from "../../state/describe.ts";
import type { ReplayHeader } from "../format/header.ts";
import { concatBytes } from "../format/sliced.ts";
import type { TickRange } from "../tick-record.ts";
import { type DumpLine, dumpLineOf, LINE_FORM } from "./dump-line.ts";
import { DumpWriter } from "./dump-writer.ts";
import { ExactJsonParser, JsonError, JsonLimitError } from "./exact-json.ts";
import { FixedPaths } from "./fixed-paths.ts";
import { valueHashOf } from "./value-hash.ts";

const MAX_NAMED_KEYS = 8;
const PREVIEW_LENGTH = 40;

export interface ImportOptions {
  /** What to call the dump in messages. */
  fileName: string;
  name?: string;
  tickRate?: number;
  /** Paths of the state, with wildcards, whose integers are raw Q32.32 values. */
  fixed?: readonly string[];
  /** As a simulation's `keys`. */
  keys?: readonly string[];
}

export interface Imported extends TickRange {
  /** One for each line of the dump. */
  stateCount: number;
  notices: string[];
}

/** A line that ends too soon. That is a crash if it is the last, and a fault if another follows. */
interface CutLine {
  lineNumber: number;
  refusal: RetickError;
}

function headerOf(
  { name = "dump", tickRate = 60, fixed = [], keys }: ImportOptions,
  firstTick: number,
): ReplayHeader {
  return {
    ...{ name, tickRate, firstTick, imported: { fixed }, ...(keys?.length && { keys }) },
    ...{
      states: "all",
      hashEvery: 1,
      snapshots: false,
      startsWithInit: false,
      engine: "imported from a dump",
    },
    // The rest is for re-simulation, and only has to be valid.
    ...{ seed: 0, config: undefined, ambient: "record", loadingCaptured: false, codeHash: undefined },
    ...{ versions: { hash: HASH_VERSION, math: 1, interface: 1 }, metadata: undefined, fork: undefined },
  };
}

/**
 * Turns the lines of a dump into a replay of recorded states. It holds one line at a time.
 *
 *     const importer = new DumpImporter({ fileName: "server.jsonl" });
 *     lines.forEach((line, index) => importer.addLine(line, index + 1));
 *     const { stateCount, notices } = importer.finish();
 *     const replay = await Replay.open(importer.takeOutput());
 */
export class DumpImporter {
  private readonly options: ImportOptions;
  private readonly parser = new ExactJsonParser();
  /** Parsed JSON has no accessors or other hidden members to search for. */
  private readonly codec = new Codec({ auditsFirst: false, advice: "Write less of it to the dump" });
  private readonly fixedPaths: FixedPaths;
  private readonly otherKeys = new Set<string>();
  private readonly output: Uint8Array[] = [];
  private writer: DumpWriter | undefined;
  private firstTick = 0;
  private last: { tick: number; lineNumber: number } | undefined;
  private stateCount = 0;
  private cut: CutLine | undefined;
  private roundingNotice: string | undefined;

  constructor(options: ImportOptions) {
    const { tickRate = 60, keys = [], fixed = [] } = options;
    if (!(tickRate > 0 && Number.isFinite(tickRate)))
      throw new RetickError("bad-input", `The tick rate must be above 0, but is ${tickRate}.`);
    if (!isKeyList(keys))
      throw new RetickError("bad-input", "A key must be the name of a field, such as uid.");
    this.options = options;
    this.fixedPaths = new FixedPaths(fixed);
  }

  /** `fault` says what is wrong with the line's bytes. A line that is cut may end within a character. */
  addLine(line: string, lineNumber: number, fault?: string): void {
    // Joining files leaves byte-order marks at the start of lines, which this drops too.
    const text = withoutPadding(line).trim();
    if (text === "") return;
    if (this.cut) throw this.cut.refusal;
    const refuse = (message: string, where = ""): RetickError =>
      new RetickError("bad-input", `${this.options.fileName}, line ${lineNumber}${where}: ${message}`);
    if (!this.last && /^\[\s*(\{|$)/.test(text))
      throw refuse(`a JSON array starts here, but a dump must be JSON Lines. ${LINE_FORM}`);
    try {
      const json = this.parser.parse(text);
      if (fault) throw new RetickError("bad-input", fault);
      this.addTick(dumpLineOf(json), lineNumber);
    } catch (error) {
      if (isRetickError(error)) throw refuse(error.message);
      if (!(error instanceof JsonError)) throw error;
      const column = error.column + line.length - line.trimStart().length;
      const mayBeNoDump = !this.last && !(error instanceof JsonLimitError);
      const refusal = fault
        ? refuse(fault)
        : refuse(`${error.message}.${mayBeNoDump ? ` ${LINE_FORM}` : ""}`, `, column ${column}`);
      if (!error.isCut || !this.last || !text.startsWith("{")) throw refusal;
      this.cut = { lineNumber, refusal };
    }
  }

  /** The bytes of the replay that have become ready since the last call. */
  takeOutput(): Uint8Array {
    return concatBytes(this.output.splice(0));
  }

  finish(): Imported {
    const { fileName } = this.options;
    const { writer, last, firstTick, stateCount, cut } = this;
    if (!writer || !last) throw new RetickError("bad-input", `${fileName} holds no ticks. ${LINE_FORM}`);
    writer.finish();
    const otherKeys = [...this.otherKeys].map((key) => previewOf(key, PREVIEW_LENGTH));
    const notices = [
      cut &&
        `${fileName}, line ${cut.lineNumber}: the last line is cut off, so it is left out. The replay ends at tick ${last.tick}.`,
      this.roundingNotice,
      otherKeys.length > 0 &&
        `Only "tick", "state", "input" and "events" are imported. These keys were skipped: ${otherKeys.join(", ")}. Move what you need into "state".`,
      ...this.fixedPaths.unusedPatterns.map(
        (path) => `No state has an integer at ${path}, so nothing there is shown as Q32.32.`,
      ),
    ].filter((notice) => typeof notice === "string");
    return { firstTick, lastTick: last.tick, stateCount, notices };
  }

  private addTick({ tick, state, input, events, otherKeys }: DumpLine, lineNumber: number): void {
    this.checkOrder(tick);
    const { codec, options, parser } = this;
    const data = this.fixedPaths.convert(state);
    const dumped = {
      tick,
      hash: valueHashOf(data),
      state: codec.encode(data),
      input: codec.encode(input, "input"),
      events: events.map((event) => ({
        kind: "event" as const,
        tick,
        label: event.type,
        data: codec.encode(event.data, "event"),
      })),
    };
    if (!this.writer) this.firstTick = tick;
    (this.writer ??= new DumpWriter(headerOf(options, tick), (bytes) => this.output.push(bytes))).add(dumped);
    this.last = { tick, lineNumber };
    this.stateCount++;
    for (const key of otherKeys) if (this.otherKeys.size < MAX_NAMED_KEYS) this.otherKeys.add(key);
    if (parser.roundedNumber !== undefined)
      this.roundingNotice ??= `${options.fileName}, line ${lineNumber}: ${parser.roundedNumber.slice(0, PREVIEW_LENGTH)} has more digits than a double holds. Such fractions are rounded; write them as strings to keep every digit.`;
  }

  private checkOrder(tick: number): void {
    const { last } = this;
    if (!last || tick > last.tick) return;
    const fault =
      tick === last.tick
        ? `tick ${tick} is repeated: line ${last.lineNumber} has it too.`
        : `tick ${tick} is out of order: line ${last.lineNumber} has tick ${last.tick}.`;
    throw new RetickError(
      "bad-input",
      `${fault} Write each tick once and in order, and each run to a separate file.`,
    );
  }
}

/** After a crash, a file system may have zeros in place of a file's last bytes. */
function withoutPadding(line: string): string {
  let end = line.length;
  while (line.charCodeAt(end - 1) === 0) end--;
  return line.slice(0, end);
}
