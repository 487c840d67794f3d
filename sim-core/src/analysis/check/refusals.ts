import type { RetickError } from "../../errors.ts";
import { reproduce, reproduceFrom, type Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import {
  codeSourceOf,
  describeThrown,
  MATH_FUNCTIONS,
  type SimulationBundle,
  type StackFrame,
} from "../../simulation/index.ts";
import { RESTORE_HOOKS } from "../../simulation/machine.ts";
import { describeGap } from "../../state/gaps.ts";
import { parsePath } from "../../state/index.ts";
import { ambientRemedy, MATH_REMEDY } from "../explain/remedies.ts";
import { sourceLineOf } from "../source-line.ts";
import { findWrite } from "../trace/find-write.ts";
import { ASYNC_REMEDY } from "./async-work.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";
import { unsupportedState } from "./trial.ts";

async function findUnsupportedWrite(
  { replay, engine }: FirstRun,
  path: string,
  work: WorkOptions,
): Promise<StackFrame[] | undefined> {
  if (!replay.failure || replay.failure.stack.length > 0) return replay.failure?.stack;
  const reproduction = await reproduce(engine, replay.failure.tick, work);
  // Only `check` searches every object, so a re-simulation may get a hash for this tick in one run and none in the next.
  return findWrite(
    { ...reproduction, result: "threw" },
    [{ segments: parsePath(path), watchKind: "value" }],
    work,
  );
}

/** All that keeps the first run's states from being restored, as one finding. */
export async function obstacleObservations(first: FirstRun, work: WorkOptions): Promise<Observation[]> {
  const { obstacles, obstacleTick: tick } = first.survey;
  if (tick === undefined) return [];
  const paths = [...new Set(obstacles.map(({ path }) => path))];
  const segments = parsePath(paths[0] ?? "$");
  // An accessor is not written to, but the object that has it is put somewhere.
  if (obstacles[0]?.kind === "accessor") segments.pop();
  const watched = [{ segments, watchKind: "value" } as const];
  // Only a run from the start searches every object of the first state that it hashes.
  const fromStart = async (): Promise<Reproduction> => ({
    ...(await reproduceFrom(first.engine, tick, undefined, work)),
    canRestoreBefore: false,
  });
  const stack =
    tick > 0 && segments.length > 0 ? await findWrite(await fromStart(), watched, work) : undefined;
  return [
    {
      kind: "unsupported-state",
      tick,
      paths,
      ...sourceLineOf(stack, first.bundle),
      message: `The state can be recorded, but not restored for live rollback, \`from\` or \`keepLast\`: ${obstacles.map(describeGap).join("; ")}.`,
      remedy: `If the game needs none of those, set \`snapshots: false\`. ${RESTORE_HOOKS}`,
    },
  ];
}

/** The finding in an error with which sim-core ended a run. An error of the simulation's own is none. */
export async function refusalObservation(
  error: RetickError,
  bundle: SimulationBundle,
  first: FirstRun | undefined,
  work: WorkOptions,
): Promise<Observation[]> {
  const { code, message, path } = error;
  const tick = first?.replay.failure?.tick ?? error.tick ?? first?.replay.lastTick ?? 0;
  if (code === "async-step") return [{ kind: "async", tick, message, remedy: ASYNC_REMEDY }];
  if (code === "unsupported-state") {
    const stack = first && path !== undefined ? await findUnsupportedWrite(first, path, work) : undefined;
    return [{ ...unsupportedState(message, path, tick), ...sourceLineOf(stack, bundle) }];
  }
  if (code !== "forbidden-ambient") return [];
  const isMath = MATH_FUNCTIONS.some((name) => message.startsWith(`Math.${name} `));
  const line = sourceLineOf(describeThrown(error, codeSourceOf(bundle).locate).stack, bundle);
  return [
    {
      kind: isMath ? "engine-math" : "ambient",
      tick,
      ...line,
      message,
      remedy: isMath ? MATH_REMEDY : ambientRemedy(message),
    },
  ];
}
