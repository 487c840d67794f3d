import type { HitCounts } from "retick";
import { formatCount, runLetter } from "../../format.ts";

/** What the gutter shows beside a line. */
export interface LineMark {
  /** A cell for each run. */
  counts: string[];
  title: string;
  differs: boolean;
  isLogged: boolean;
}

function describeCounts([own, ...inner]: number[]): string {
  const times = own === 1 ? "once" : `${formatCount(own)} times`;
  return `ran ${times}${inner.length > 0 ? `, and the parts inside it ${inner.map(formatCount).join(" and ")} times` : ""}`;
}

/** `byRun` lacks the counts of a run that has none to show. A line differs if any part of it ran more often in one. */
export function marksOf(byRun: (HitCounts | undefined)[], loggedLines: number[]): Map<number, LineMark> {
  const maps = byRun.map((run) => new Map(run?.lines.map(({ line, counts }) => [line, counts])));
  const lines = new Set([...maps.flatMap((map) => [...map.keys()]), ...loggedLines]);
  return new Map(
    Array.from(lines, (line) => {
      const counts = maps.map((map) => map.get(line));
      const titles = counts.flatMap((own, runIndex) =>
        own ? `${byRun.length > 1 ? `In run ${runLetter(runIndex)} it` : "It"} ${describeCounts(own)}.` : [],
      );
      const mark = {
        counts: counts.map((own) => (own ? formatCount(own[0]) : "")),
        title: titles.join("\n"),
        differs: titles.length > 1 && String(counts[0]) !== String(counts[1]),
        isLogged: loggedLines.includes(line),
      };
      return [line, mark];
    }),
  );
}
