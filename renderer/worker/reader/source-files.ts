// The text of a run's code, which its reader serves without running any.
import { sourceFilesOf, sourceLinesOf } from "#internal";
import type { SimulationBundle } from "retick";
import type { ReplayRef } from "../../protocol/messages.ts";
import type { SourceMatches } from "../../protocol/source.ts";
import { openReplay } from "../replays.ts";

const MAX_MATCHES = 200;
const EXCERPT = { before: 14, after: 120 };

let opened: Promise<SimulationBundle | undefined> | undefined;

const bundleOf = (ref: ReplayRef): Promise<SimulationBundle | undefined> =>
  (opened ??= openReplay(ref).then((replay) => replay.code()));

export async function sourceFiles({ replay }: { replay: ReplayRef }): Promise<string[]> {
  const bundle = await bundleOf(replay);
  return bundle ? sourceFilesOf(bundle) : [];
}

export async function sourceLines(args: { replay: ReplayRef; file: string }): Promise<string[] | undefined> {
  const bundle = await bundleOf(args.replay);
  return bundle && sourceLinesOf(bundle, args.file);
}

/** Capitals count only where the text has one. */
export async function searchSource({
  replay,
  text,
}: {
  replay: ReplayRef;
  text: string;
}): Promise<SourceMatches> {
  const bundle = await bundleOf(replay);
  const found: SourceMatches = { matches: [], count: 0, unsearchedCount: 0 };
  const ignoresCase = text === text.toLowerCase();
  for (const file of bundle ? sourceFilesOf(bundle) : []) {
    const lines = sourceLinesOf(bundle!, file);
    if (!lines) found.unsearchedCount++;
    lines?.forEach((line, index) => {
      const column = (ignoresCase ? line.toLowerCase() : line).indexOf(text);
      if (column < 0 || ++found.count > MAX_MATCHES) return;
      const start =
        column - (line.length - line.trimStart().length) > EXCERPT.before ? column - EXCERPT.before : 0;
      const excerpt = line.slice(start, column + EXCERPT.after).trim();
      found.matches.push({ file, line: index + 1, text: start > 0 ? `…${excerpt}` : excerpt });
    });
  }
  return found;
}
