// A recording notes a write between two steps by its stack and the key that it wrote, but not by the object. So a line
// is the author of a field's change only where neither another line nor another field could be meant.
import type { Replay } from "../replay/index.ts";
import type { OutsideWrite } from "../replay/tick-record.ts";
import { shownStateOf, type StackFrame } from "../simulation/index.ts";
import { RANDOM_PATH } from "../state/index.ts";
import { framesOfWrite, stacksBefore } from "./explain/outside-write.ts";
import { listedOf } from "./explain/wording.ts";
import type { FollowedChange } from "./follow-back.ts";
import { formatLine, userFrameOf } from "./source-line.ts";
import { changedFields, type WatchedField } from "./trace/watched-field.ts";

const MAX_NAMED_LINES = 3;

const hasKey = ({ segments }: WatchedField, key: string): boolean =>
  segments.some((part) =>
    part.kind === "random" ? key === RANDOM_PATH : part.kind === "field" && part.name === key,
  );

const isOneStack = (writes: readonly { stack: StackFrame[] }[]): boolean =>
  new Set(writes.map(({ stack }) => stack.map(formatLine).join())).size === 1;

/** The stack of the outside write that changed a field before this tick, or else what is known of it. */
export async function findOutsideWrite(
  replay: Replay,
  write: OutsideWrite,
  { segments, move }: Pick<FollowedChange, "segments" | "move">,
  tick: number,
): Promise<{ stack: StackFrame[]; reason?: string }> {
  const noted = (await stacksBefore(replay, tick))
    .filter(({ key }) => (key === RANDOM_PATH) === (segments[0]?.kind === "random"))
    .map(({ key, write: seen }) => ({ key, stack: framesOfWrite(seen), isExact: seen?.isExact === true }));
  if (noted.length === 0)
    return { stack: [], reason: "To find the line that wrote, record again with `guard: true`." };

  const [before, after] = [shownStateOf(write.before), shownStateOf(write.after)];
  const own = changedFields(segments, before, after, Infinity, move);
  const all = changedFields([], before, after, Infinity);
  const countWith = (fields: WatchedField[], key: string): number =>
    fields.filter((field) => hasKey(field, key)).length;
  const suspects = noted.filter(({ key }) => countWith(own, key) > 0);
  const isOnlyOwn = suspects.every(({ key }) => countWith(all, key) <= countWith(own, key));
  if (isOneStack(suspects) && (isOnlyOwn || isOneStack(noted))) {
    const found = suspects.find(({ isExact, stack }) => isExact && stack.length > 0);
    if (found) return { stack: found.stack };
  }

  const frames = [...suspects, ...noted].flatMap(({ stack }) => userFrameOf(stack) ?? []);
  const lines = [...new Set(frames.map(formatLine))];
  const named = listedOf(lines.slice(0, MAX_NAMED_LINES), lines.length);
  return {
    stack: [],
    reason: `The replay does not show which line wrote this field.${named && ` Between those steps it noted ${named}.`}`,
  };
}
