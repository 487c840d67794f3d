import { Bookmark, X } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { removeBookmark, setBookmark, useBookmarks } from "../../stores/notes.ts";
import { seek } from "../../stores/playback.ts";
import { Button } from "../../widgets/button.tsx";
import { Empty } from "../../widgets/empty.tsx";

export function BookmarksPanel(): ReactNode {
  const bookmarks = useBookmarks((state) => state.bookmarks);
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
          <Button icon={Bookmark} className="bookmark-tick" onClick={() => seek(tick)}>
            tick {formatCount(tick)}
          </Button>
          <input
            className="grow quiet"
            aria-label={`Note at tick ${tick}`}
            placeholder="Add a note"
            value={note}
            onChange={(event) => setBookmark({ tick, note: event.target.value })}
          />
          <Button
            icon={X}
            label={`Remove the bookmark at tick ${tick}`}
            onClick={() => removeBookmark(tick)}
          />
        </li>
      ))}
    </ul>
  );
}
