import { useEffect, type ReactNode } from "react";
import { formatCount, runLetter } from "../../format.ts";
import { THUMBNAIL_SIZE } from "../../model/thumbnails.ts";
import { session, usePart } from "../../session.ts";

/** The shown runs at the tick under the pointer. One of another tick is dimmed, and says which it is. */
export function HoverThumbnails({ tick }: { tick: number }): ReactNode {
  const hovered = usePart(session.thumbnails, (state) => state.hovered);
  useEffect(() => session.thumbnails.hover(tick), [tick]);
  useEffect(() => () => session.thumbnails.leave(), []);
  if (!hovered.some(Boolean)) return null;
  return (
    <div className="thumbnails">
      {hovered.map((thumbnail, runIndex) => {
        if (!thumbnail) return null;
        const isStale = thumbnail.tick !== tick;
        const caption = [
          hovered.length > 1 && runLetter(runIndex),
          isStale && `tick ${formatCount(thumbnail.tick)}`,
        ]
          .filter(Boolean)
          .join(" ");
        return (
          <figure key={runIndex} className={isStale ? "is-stale" : undefined}>
            <img
              {...THUMBNAIL_SIZE}
              src={thumbnail.url}
              alt={`Thumbnail of run ${runLetter(runIndex)} at tick ${thumbnail.tick}`}
            />
            {caption && <figcaption>{caption}</figcaption>}
          </figure>
        );
      })}
    </div>
  );
}
