import { Bookmark, X } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Empty } from "../../widgets/empty.tsx";

export function BookmarksPanel(): ReactNode {
  const bookmarks = usePart(session.bookmarks, (state) => state.bookmarks);
  if (bookmarks.length === 0) {
    return (
      <Empty icon={Bookmark} title="No bookmarks yet">
        Press <kbd>B</kbd> to mark the playhead's tick with a note. The replay file is not changed.
      </Empty>
    );
  }
  return (
    <ul className="scroll" aria-label="Bookmarks">
      {bookmarks.map(({ tick, note }) => (
        <li key={tick} className="toolbar">
          <Button icon={Bookmark} className="bookmark-tick" onClick={() => session.playback.seek(tick)}>
            tick {formatCount(tick)}
          </Button>
          <input
            className="grow quiet"
            aria-label={`Note at tick ${tick}`}
            placeholder="Add a note"
            value={note}
            onChange={(event) => session.bookmarks.put({ tick, note: event.target.value })}
          />
          <Button
            icon={X}
            label={`Remove the bookmark at tick ${tick}`}
            onClick={() => session.bookmarks.remove(tick)}
          />
        </li>
      ))}
    </ul>
  );
}
