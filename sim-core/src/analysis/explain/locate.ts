import type { Change } from "../../diff/index.ts";
import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { shownStateOf, type Snapshot } from "../../simulation/index.ts";
import { parsePath, RANDOM_PATH } from "../../state/index.ts";
import { type Culprit, culpritAt } from "../culprit.ts";
import { type SourceLine, sourceLineOf } from "../source-line.ts";
import { changedFields, type WatchedField } from "../trace/watched-field.ts";
import type { ExecutionDivergence } from "../trace/divergence.ts";
import { findDraws, findWrite } from "../trace/find-write.ts";
import type { Explanation, RunLabel } from "./explanation.ts";

/** A re-simulated tick whose writes may be named. */
export interface Witness {
  label: RunLabel;
  reproduction: Reproduction;
  stateBeforeStep?: Snapshot;
}

export type KnownWrites = Pick<ExecutionDivergence, "path" | "writes">;

/** Where the first differing field is written by neither run, a few more are tried. */
const TRIED_CHANGES = 4;

function writtenFields({ path, kind }: Change, { reproduction, stateBeforeStep }: Witness): WatchedField[] {
  if (!reproduction.after) return [];
  const segments = parsePath(path);
  const before = stateBeforeStep && shownStateOf(stateBeforeStep);
  const fields = changedFields(segments, before, shownStateOf(reproduction.after), Infinity);
  // The runs differ in the field itself, and writes further down have no part in that.
  const own = fields.filter((field) => field.segments.length === segments.length);
  if (kind !== "order" || fields.length === 0) return own.slice(0, 1);
  return [{ segments, watchKind: "order" }];
}

/** The write that made the first field differ. A run that left the field alone has none. */
export async function locateWrite(
  changes: readonly Change[],
  witnesses: readonly Witness[],
  work: WorkOptions,
  known?: KnownWrites,
): Promise<(SourceLine & { run: RunLabel; path: string }) | undefined> {
  for (const change of changes.filter(({ path }) => path !== RANDOM_PATH).slice(0, TRIED_CHANGES)) {
    for (const witness of witnesses) {
      const { reproduction, label } = witness;
      const fields = writtenFields(change, witness);
      const isKnown = known?.path === change.path && change.kind === "changed" && fields.length > 0;
      const stack = (isKnown && known.writes[label]) || (await findWrite(reproduction, fields, work));
      if (stack?.length)
        return { ...sourceLineOf(stack, reproduction.code.bundle), run: label, path: change.path };
    }
  }
  return undefined;
}

/** A write shows where a difference reached the state, which may be far from where it began. */
export function writeCulprit(write: Awaited<ReturnType<typeof locateWrite>>): Culprit[] {
  if (!write) return [];
  const { path, run } = write;
  return culpritAt(write, {
    role: "write",
    proven: false,
    reason: `It writes ${path}, the first field that differs.`,
    path,
    run,
  });
}

type Draws = NonNullable<Awaited<ReturnType<typeof findDraws>>>;

const siteOf = (draw: Draws[number] | undefined): string | undefined =>
  draw?.stack.map(({ file, line, column }) => `${file}:${line}:${column}`).join();

/** The first call that draws in one run and not, or not as often, in the other. */
export async function locateDraw(
  witnesses: readonly Witness[],
  work: WorkOptions,
): Promise<Explanation["draw"]> {
  if (witnesses.length < 2) return undefined;
  const [first, second] = [
    await findDraws(witnesses[0].reproduction, work),
    await findDraws(witnesses[1].reproduction, work),
  ];
  if (!first || !second) return undefined;
  let number = 1;
  for (let index = 0; index < Math.max(first.length, second.length); index++) {
    const [ofFirst, ofSecond] = [first.at(index), second.at(index)];
    const isSameSite = siteOf(ofFirst) === siteOf(ofSecond);
    if (isSameSite && ofFirst?.drawCount === ofSecond?.drawCount) {
      number += ofFirst?.drawCount ?? 0;
      continue;
    }
    if (isSameSite) number += Math.min(ofFirst?.drawCount ?? 0, ofSecond?.drawCount ?? 0);
    const excess = isSameSite
      ? (ofFirst?.drawCount ?? 0) - (ofSecond?.drawCount ?? 0)
      : first.length - second.length;
    const [{ label, reproduction }, draw] =
      excess >= 0 && ofFirst ? [witnesses[0], ofFirst] : [witnesses[1], ofSecond];
    return { number, run: label, ...sourceLineOf(draw?.stack, reproduction.code.bundle) };
  }
  return undefined;
}
