import { relative, resolve } from "node:path";
import type { BuildFailure, Message } from "esbuild";
import { RetickError } from "retick";
import { isWithin } from "./source-names.ts";

const MAX_ERRORS_SHOWN = 5;
const MAX_EXCERPT_LENGTH = 160;

export function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && Array.isArray((error as BuildFailure).errors);
}

function remedyFor(text: string): string {
  const missing = /^Could not resolve "(.*)"$/.exec(text)?.[1];
  if (missing === undefined) return "";
  return /^[./]/.test(missing) ? ". Check the path." : ". Install the package in the simulation's project.";
}

function describe({ text, location }: Message, entryFolder: string): string {
  if (!location || location.namespace === "retick" || location.file.startsWith("retick:")) {
    return text.endsWith('for import "default"')
      ? "It has no default export. Write `export default defineSimulation({ name, init, step })`."
      : text;
  }
  const file = resolve(entryFolder, location.file);
  const shownFile = isWithin(process.cwd(), file) ? relative(process.cwd(), file) : file;
  const cause = text.replace('"retick:exports"', '"retick"') + remedyFor(text);
  const excerpt = location.lineText.trim().slice(0, MAX_EXCERPT_LENGTH);
  return `${shownFile}:${location.line}:${location.column + 1}: ${cause}\n    ${excerpt}`;
}

export function compileError(file: string, entryFolder: string, failure: BuildFailure): RetickError {
  const lines = failure.errors.slice(0, MAX_ERRORS_SHOWN).map((error) => describe(error, entryFolder));
  const hiddenCount = failure.errors.length - lines.length;
  if (hiddenCount > 0) lines.push(`and ${hiddenCount} more`);
  return new RetickError("bad-simulation", [`${file} does not compile.`, ...lines].join("\n  "), {
    cause: failure,
  });
}
