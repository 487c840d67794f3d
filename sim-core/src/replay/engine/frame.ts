import type { Drawing } from "../../simulation/scene.ts";
import { decodeInert, shownStateOf, type Snapshot } from "../../simulation/snapshot.ts";
import type { ShownState, StateStatus } from "../../state/index.ts";

/** One tick's state as the player found it. Later seeks do not change it. */
export interface Frame {
  readonly tick: number;
  readonly status: StateStatus;
  readonly snapshot: Snapshot;
  /** The data that is shown, diffed and hashed, and the generator's state. */
  readonly shown: ShownState;
  /** The input of the step that led here, as inert data; undefined at the first tick. */
  readonly input: unknown;
  /** What `draw` painted for exactly this state, if the player was asked to draw. */
  readonly drawing: Drawing | undefined;
  /** What the user should know about how this state was reached. */
  readonly notices: readonly string[];
}

export function makeFrame(
  fields: Pick<Frame, "status" | "snapshot" | "drawing" | "notices">,
  input: Uint8Array | undefined,
): Frame {
  let shown: ShownState | undefined;
  return {
    ...fields,
    tick: fields.snapshot.tick,
    get shown() {
      return (shown ??= shownStateOf(fields.snapshot));
    },
    get input() {
      return input && decodeInert(input);
    },
  };
}
