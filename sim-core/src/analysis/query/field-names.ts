// A field of the state hides a built-in name such as `events`. Simulating the whole run to learn whether there is one
// would make a search of its inputs as slow as one of its states, so a sample of states and the code are asked.
import { tokenizer, type TokenType } from "acorn";
import { isRetickError } from "../../errors.ts";
import { PARSE_OPTIONS } from "../../instrument/scopes.ts";
import type { ReplayEngine, ScannedTick } from "../../replay/engine/engine.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { decodeInert, type SimulationBundle } from "../../simulation/index.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import { isObject } from "../../state/kinds.ts";
import { isLibraryFrame } from "../source-line.ts";
import { spreadEvenly } from "./count-differences.ts";

const SAMPLED = { firstTicks: 128, keyframes: 32 };
/** Enough for a space and any assignment operator. */
const OPERATOR_LENGTH = 4;

export async function sampleFieldNames(engine: ReplayEngine, { signal }: WorkOptions): Promise<Set<string>> {
  const { replay, canSimulate } = engine;
  const { firstTick, keyframeTicks } = replay;
  const names = new Set<string>();
  const note = (data: unknown): void => {
    // A state may be one large buffer, whose millions of indexes are no names.
    if (!isObject(data) || ArrayBuffer.isView(data)) return;
    for (const name of Object.keys(data)) names.add(name);
  };
  for (const index of spreadEvenly(0, keyframeTicks.length - 1, SAMPLED.keyframes))
    note(decodeInert((await replay.recordedState(keyframeTicks[index]))!.shown));
  const range = { firstTick, lastTick: Math.min(replay.lastTick, firstTick + SAMPLED.firstTicks) };
  const onTick = ({ machine, snapshot }: ScannedTick): void =>
    note(machine ? machine.shownData() : decodeInert(snapshot.shown));
  await engine.scan(range, { onTick, work: { signal } }).catch((error: unknown) => {
    // Inputs and events can be searched although the code fails.
    if (!canSimulate || !isRetickError(error) || error.code === "cancelled") throw error;
  });
  return names;
}

function startsWithAssignment(text: string): boolean {
  try {
    return (tokenizer(text, PARSE_OPTIONS).getToken().type as TokenType & { isAssign: boolean }).isAssign;
  } catch {
    return false;
  }
}

/**
 * Whether the user's code assigns to a member of this name, as `state.events = []` does, other than one of `this`. A
 * wrong yes only costs a simulation, so the bundle is not parsed as a whole.
 */
export function assignsMember(bundle: SimulationBundle, name: string): boolean {
  const { code } = bundle;
  const member = `.${name}`;
  for (let at = code.indexOf(member); at >= 0; at = code.indexOf(member, at + 1)) {
    const end = at + member.length;
    if (code.endsWith("this", at) || !startsWithAssignment(code.slice(end, end + OPERATOR_LENGTH))) continue;
    const frame = frameAtOffset(bundle, at);
    if (frame && !isLibraryFrame(frame)) return true;
  }
  return false;
}
