import { diffStates } from "../diff/index.ts";
import { Route } from "../diff/route.ts";
import type { RemedyCode } from "../errors.ts";
import type { ReplayEngine } from "../replay/engine/engine.ts";
import { engineFor } from "../replay/engine/kept-engines.ts";
import { reproduce } from "../replay/engine/reproduction.ts";
import type { Replay } from "../replay/index.ts";
import { shownStateOf } from "../simulation/index.ts";
import {
  ABSENT,
  compilePath,
  formatPath,
  parsePath,
  type PathSegment,
  ROOT_PATH,
  type StateStatus,
  valueAtPath,
} from "../state/index.ts";
import { isObject } from "../state/kinds.ts";
import { findOutsideWrite } from "./blame-outside.ts";
import { explainChange, listedOf } from "./explain/wording.ts";
import {
  describeWhereabouts,
  type FollowedChange,
  lastChangeAlong,
  type Whereabouts,
} from "./follow-back.ts";
import { Field } from "./query/field.ts";
import { type FieldChange, nearestChange } from "./query/find-change.ts";
import { history } from "./query/history.ts";
import type { Searched } from "./query/search.ts";
import { textOf } from "./shown.ts";
import { formatLine, type SourceLine, sourceLineOf } from "./source-line.ts";
import { changedFields } from "./trace/watched-field.ts";
import { findWrite, livePlacesAlong } from "./trace/find-write.ts";
import { lastWriteUnder } from "./trace/last-write.ts";
import { isLivePath, needsHeap, type Place } from "./trace/places.ts";
import type { TraceOptions } from "./trace/trace-tick.ts";
import { TracedRun, Unreproduced } from "./trace/traced-run.ts";
import type { AnalysisOptions } from "./options.ts";

/** How many of the changed fields under an object are traced, to find the one that was written last. */
const MAX_TRACED_FIELDS = 32;
const MAX_NAMED_FIELDS = 3;

export interface Blame extends SourceLine, Whereabouts {
  path: string;
  /** The tick of the last change at or before the one asked about. */
  tick: number;
  /** "outside" is a write between two steps. It belongs to the tick after it. */
  writer: "step" | "init" | "outside" | "before-recording" | "unknown";
  /** Inert data; undefined where the field is absent, as the texts say. */
  oldValue: unknown;
  newValue: unknown;
  oldText: string;
  newText: string;
  status: StateStatus;
  sentences: string[];
  /** The ticks that were looked at, back to the change. */
  searched: Searched;
  /** What would give a fuller answer. */
  remedyCode?: RemedyCode;
}

type Authorship = Pick<Blame, "writer" | "remedyCode"> & SourceLine & { reason?: string };

const unknown = (reason: string, remedyCode: RemedyCode | undefined): Authorship => ({
  writer: "unknown",
  stack: [],
  reason,
  remedyCode,
});

const writtenAt = (tick: number, line: SourceLine): Authorship => ({
  writer: tick === 0 ? "init" : "step",
  ...line,
  reason: line.source ? undefined : "The line of the write could not be found.",
});

async function findAuthor(
  engine: ReplayEngine,
  { segments, move }: Pick<FollowedChange, "segments" | "move">,
  tick: number,
  options: AnalysisOptions,
): Promise<Authorship> {
  const { replay } = engine;
  const { write } = await replay.record(tick);
  const recorded = write && (await replay.recordedState(tick));
  if (
    recorded &&
    changedFields(segments, shownStateOf(write.after), shownStateOf(recorded), 1, move).length === 0
  ) {
    const { stack, reason } = await findOutsideWrite(replay, write, { segments, move }, tick);
    const bundle = stack.length > 0 && engine.canSimulate ? (await engine.code()).bundle : undefined;
    return { writer: "outside", ...sourceLineOf(stack, bundle), reason };
  }
  if (replay.header.imported) return unknown("A dump has no code to trace.", undefined);
  if (!engine.canSimulate) return unknown("The replay holds no code to trace.", "give-code");

  const reproduction = await reproduce(engine, tick, options);
  const { before, after, code, divergenceTick } = reproduction;
  if (divergenceTick !== undefined || !after) {
    return unknown(
      `The replay does not reproduce at tick ${divergenceTick}, so the write cannot be traced.`,
      "explain",
    );
  }
  const beforeStep = write?.after ?? before;
  const fields = changedFields(
    segments,
    beforeStep && shownStateOf(beforeStep),
    shownStateOf(after),
    MAX_TRACED_FIELDS,
    move,
  );
  return writtenAt(tick, sourceLineOf(await findWrite(reproduction, fields, options), code.bundle));
}

/** What the hash leaves out is right only in the instance that ran from the first tick, so no keyframe will do. */
async function findUnhashedAuthor(
  engine: ReplayEngine,
  segments: readonly PathSegment[],
  tick: number,
  options: AnalysisOptions,
): Promise<Authorship> {
  const { bundle } = await engine.code();
  if (!bundle) return unknown("The code is not a bundle, so the write cannot be traced.", "give-code");
  const run = new TracedRun(engine, bundle, true, options);
  let before: Place[] | undefined;
  const onBegin: TraceOptions["onBegin"] = (_, machine) =>
    void (before = machine && livePlacesAlong(segments, machine, run.traced));
  try {
    const write = await run.trace(tick, { onBegin }, (trace) => lastWriteUnder(trace, segments, before));
    return writtenAt(tick, sourceLineOf(write && run.traced.stackOf(write), bundle));
  } catch (error) {
    if (error instanceof Unreproduced) return unknown(error.message, "explain");
    throw error;
  }
}

function sentenceOf({ path, tick, writer, oldText, newText, source }: Omit<Blame, "sentences">): string {
  const at = source ? `, at ${formatLine(source)}` : "";
  if (writer === "init") return `${path} has been ${newText} since \`init\`${at}.`;
  if (writer === "before-recording")
    return `${path} has been ${newText} since the recording began, at tick ${tick}.`;
  const change = `${path} last changed${oldText === newText ? "" : ` from ${oldText} to ${newText}`}`;
  if (writer === "outside") return `${change} before tick ${tick}, by a write from outside the step${at}.`;
  return `${change} at tick ${tick}${at}.`;
}

/** Claims no more than the ticks that were read show. */
function openingOf(result: Omit<Blame, "sentences">, found: FieldChange | undefined): string {
  const { path, tick, writer, oldText, newText, searched } = result;
  if (!found && !searched.isComplete) return `${path} is ${newText} at each tick that was read.`;
  if (!found && writer === "unknown") return `${path} has been ${newText} since tick ${tick}.`;
  if (found && found.before.tick < tick - 1)
    return oldText === newText
      ? `${path} changed between ticks ${found.before.tick} and ${tick}.`
      : `${path} was ${oldText} at tick ${found.before.tick}, and ${newText} at tick ${tick}.`;
  return `${searched.isComplete ? "" : "In the ticks that were read, "}${sentenceOf(result)}`;
}

/** The previews of a large object may well read the same, so the fields that changed in it are named. */
function describeInside(path: string, before: unknown, after: unknown): string[] {
  const readsSame = textOf(before) === textOf(after);
  if (!readsSame && (!isObject(before) || !isObject(after))) return [];
  const changes = diffStates({ data: before, random: 0n }, { data: after, random: 0n });
  const inside = changes.filter(
    (change) => change.path !== ROOT_PATH || change.kind === "order" || readsSame,
  );
  const named = inside.slice(0, MAX_NAMED_FIELDS).map((change) => {
    const field = formatPath([...parsePath(path), ...parsePath(change.path)]);
    const { aText, bText } = explainChange(change);
    const values = aText === bText ? "" : ` from ${aText} to ${bText}`;
    return `${change.kind === "order" ? "the order of " : ""}${field}${values}`;
  });
  return named.length > 0 ? [`That changed ${listedOf(named, inside.length, "field")}.`] : [];
}

/** Finds the write that gave a field the value that it has at a tick, or that removed it. */
export async function blame(
  replay: Replay,
  path: string,
  tick: number,
  options: AnalysisOptions = {},
): Promise<Blame> {
  const segments = parsePath(path);
  replay.assertTick(tick);
  const engine = engineFor(replay, options.code);
  const { frame } = await engine.frameAt(tick, { ...options, keepsOnlyRestorable: true });
  let value = compilePath(segments)(frame.shown.data, frame.shown.random);
  const shownPath = formatPath(segments);
  const route = new Route(frame.shown.data, segments);
  const followed = route.legs.length > 0 ? await lastChangeAlong(engine, route, tick, options) : undefined;
  const field = new Field(shownPath, "path");
  const { change: found, searched } =
    followed ?? (await nearestChange(engine, field, tick, { ...options, backward: true }));
  const isUnhashed = field.isUnhashed === true || needsHeap(segments) || isLivePath(segments);
  if (!found && isUnhashed)
    [value] = (await history(replay, [shownPath], { ...options, from: tick, to: tick }))[0].values;
  else if (!found) valueAtPath(frame.shown, segments);

  const first = { tick: replay.firstTick, status: frame.status, value };
  const { before, after }: FieldChange = found ?? { before: { ...first, value: ABSENT }, after: first };
  const status = [frame.status, before.status].includes("mismatch") ? "mismatch" : after.status;
  const authorOf = async (): Promise<Authorship> => {
    if (status === "mismatch") {
      const asked = { tick, status: frame.status };
      const wrongTick = [asked, after, before].find((at) => at.status === "mismatch")!.tick;
      const what =
        wrongTick === tick ? `the value that ${shownPath} had there` : `the last change of ${shownPath}`;
      return unknown(
        `The replay does not reproduce at tick ${wrongTick}, so ${what} is not known.`,
        "explain",
      );
    }
    if (found ? after.tick > before.tick + 1 : !searched.isComplete)
      return unknown(`The last change may be at any tick after ${before.tick}.`, searched.remedyCode);
    if (after.tick === replay.firstTick && !replay.header.startsWithInit)
      return { writer: "before-recording", stack: [] };
    return isUnhashed
      ? findUnhashedAuthor(engine, segments, after.tick, options)
      : findAuthor(engine, followed ?? { segments }, after.tick, options);
  };
  const { reason, ...author } = await authorOf();
  const result = {
    path: shownPath,
    tick: after.tick,
    oldValue: before.value === ABSENT ? undefined : before.value,
    newValue: after.value === ABSENT ? undefined : after.value,
    oldText: textOf(before.value),
    newText: textOf(after.value),
    status,
    searched,
    ...author,
  };
  const isCut = result.oldText === result.newText || `${result.oldText}${result.newText}`.includes("…");
  const inside = isCut ? describeInside(shownPath, before.value, after.value) : [];
  const caveats = searched.isComplete ? [] : searched.sentences;
  const { sentences: onObject, ...whereabouts } = describeWhereabouts(
    frame.shown.data,
    segments,
    after.tick,
    followed,
  );
  // What a re-simulation gave after it went wrong is nothing that happened.
  const facts = status === "mismatch" ? [] : [openingOf(result, found), ...inside, ...onObject, ...caveats];
  const sentences = [...facts, ...(reason ? [reason] : [])];
  return { ...result, ...whereabouts, sentences, remedyCode: author.remedyCode ?? searched.remedyCode };
}
