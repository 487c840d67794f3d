import type { ReactNode } from "react";
import { formatCount, plural } from "../../format.ts";
import type { ShownDrawing } from "../../protocol/packed-drawing.ts";

const MAX_LISTED_KINDS = 8;

/** What the colours of the automatic dots stand for. */
export function Legend({ legend = [] }: Pick<ShownDrawing, "legend">): ReactNode {
  const listed = legend.slice(0, MAX_LISTED_KINDS).sort((a, b) => a.name.localeCompare(b.name));
  return (
    legend.length > 0 && (
      <ul className="scene-legend" aria-label="Legend">
        {listed.map(({ name, colour, count }) => (
          <li key={name}>
            <i style={{ background: colour }} />
            {name} <span className="dim">{formatCount(count)}</span>
          </li>
        ))}
        {legend.length > listed.length && (
          <li className="dim">and {plural(legend.length - listed.length, "more kind")}</li>
        )}
      </ul>
    )
  );
}
