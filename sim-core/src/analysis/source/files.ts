import { RetickError } from "../../errors.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { CORE_SOURCES, sourceTextOf, traceMapOf, UNMAPPED_FILE } from "../../simulation/source-map.ts";
import { editDistance } from "../../state/paths/explain-absence.ts";
import { isLibraryFrame } from "../source-line.ts";

const MAX_CHOICES = 5;

export const isLibraryFile = (file: string): boolean => isLibraryFrame({ file, line: 1, column: 1 });

/** The files that a bundle was made from, the user's own first. */
export function sourceFilesOf(bundle: SimulationBundle): string[] {
  const sources = traceMapOf(bundle)?.resolvedSources ?? [UNMAPPED_FILE];
  const files = [...new Set(sources)].filter((file) => file !== "" && !file.startsWith(CORE_SOURCES)).sort();
  return [...files.filter((file) => !isLibraryFile(file)), ...files.filter(isLibraryFile)];
}

/** A file's lines, or undefined where the bundle does not hold its text. */
export function sourceLinesOf(bundle: SimulationBundle, file: string): string[] | undefined {
  const text = traceMapOf(bundle) ? sourceTextOf(bundle, file) : bundle.code;
  return text?.replace(/^\uFEFF/, "").split(/\r\n|[\n\r\u2028\u2029]/);
}

/** The few choices that are spelt most like a text. */
export function nearestChoices(
  choices: readonly string[],
  text: string,
  spellingOf = (choice: string): string => choice,
): string[] {
  return choices
    .map((choice) => ({ choice, distance: editDistance(spellingOf(choice), spellingOf(text)) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_CHOICES)
    .map(({ choice }) => choice);
}

const stepsOf = (path: string): string[] =>
  path.split(/[\\/]/).filter((step) => !["", ".", ".."].includes(step));

/**
 * The file that a name stands for. A bundle names its files from the simulation's folder, and the user from anywhere,
 * so it is enough that one name ends with the other.
 */
export function findSourceFile(bundle: SimulationBundle, name: string): string {
  const files = sourceFilesOf(bundle);
  if (files.includes(name)) return name;
  const wanted = `/${stepsOf(name).join("/")}`;
  const pathOf = (file: string): string => `/${stepsOf(file).join("/")}`;
  const [longest] = files.filter((file) => wanted.endsWith(pathOf(file))).sort((a, b) => b.length - a.length);
  const same = files.filter((file) => pathOf(file) === wanted);
  const matches = same.length > 0 ? same : files.filter((file) => pathOf(file).endsWith(wanted));
  if (matches.length > 1) {
    const more = matches.length > 2 * MAX_CHOICES ? ` and ${matches.length - 2 * MAX_CHOICES} more` : "";
    const choices = matches.slice(0, 2 * MAX_CHOICES).join(", ");
    throw new RetickError("bad-input", `"${name}" is ambiguous. Give one of ${choices}${more}.`);
  }
  const found = matches.at(0) ?? longest;
  if (found !== undefined) return found;
  const nearest = nearestChoices(files, name, (file) => stepsOf(file).at(-1) ?? "");
  throw new RetickError(
    "bad-input",
    `The code has no file "${name}". The nearest are ${nearest.join(", ")}.`,
  );
}
