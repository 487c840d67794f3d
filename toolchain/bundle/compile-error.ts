import { resolve } from "node:path";
import { originalPositionFor, TraceMap, type SourceMapInput } from "@jridgewell/trace-mapping";
import type { BuildFailure, Location, Message } from "esbuild";
import { RetickError } from "retick";
import { shownPath } from "./source-names.ts";

const MAX_ERRORS_SHOWN = 5;
/** A longer line is most likely minified, and is not shown. */
const MAX_EXCERPT_LENGTH = 160;

/** The modules that esbuild was given already compiled, by its name for them or by their path. */
export type Precompiled = Map<string, { file: string; map?: SourceMapInput }>;

function placeOf(
  location: Location,
  entryFolder: string,
  precompiled?: Precompiled,
): Pick<Location, "file" | "line" | "column"> {
  const path = resolve(entryFolder, location.file);
  const { file = path, map } = precompiled?.get(location.file) ?? precompiled?.get(path) ?? {};
  const original = map ? originalPositionFor(new TraceMap(map), location) : undefined;
  return original?.source ? { ...original, file: original.source } : { ...location, file };
}

export function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && Array.isArray((error as BuildFailure).errors);
}

function remedyFor(text: string): string {
  const missing = /^Could not resolve "(.*)"$/.exec(text)?.[1];
  if (missing === undefined) return "";
  return /^[./]/.test(missing) ? ". Check the path." : ". Install the package in the simulation's project.";
}

function describe({ text, location }: Message, entryFolder: string, precompiled?: Precompiled): string {
  if (!location || location.namespace === "retick" || location.file.startsWith("retick:")) {
    return text.endsWith('for import "default"')
      ? "It has no default export. Write `export default defineSimulation({ name, init, step })`."
      : text;
  }
  const { file, line, column } = placeOf(location, entryFolder, precompiled);
  const cause = text.replace('"retick:exports"', '"retick"') + remedyFor(text);
  const excerpt = location.lineText.trim();
  return `${shownPath(file)}:${line}:${column + 1}: ${cause}${excerpt.length > MAX_EXCERPT_LENGTH ? "" : `\n    ${excerpt}`}`;
}

export function compileError(
  file: string,
  entryFolder: string,
  failure: BuildFailure,
  precompiled?: Precompiled,
): RetickError {
  const lines = failure.errors
    .slice(0, MAX_ERRORS_SHOWN)
    .map((error) => describe(error, entryFolder, precompiled));
  const hiddenCount = failure.errors.length - lines.length;
  if (hiddenCount > 0) lines.push(`and ${hiddenCount} more`);
  return new RetickError("bad-simulation", [`${file} does not compile.`, ...lines].join("\n  "), {
    cause: failure,
  });
}
