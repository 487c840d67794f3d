import { useState, type ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { setBookmark, useBookmarks } from "../../stores/notes.ts";
import { playhead } from "../../stores/playback.ts";
import { closeDialog } from "../../stores/workspace.ts";
import { Button } from "../../widgets/button.tsx";
import { Field, FormDialog } from "../../widgets/dialog.tsx";

export function BookmarkDialog(): ReactNode {
  const [tick] = useState(playhead);
  const existing = useBookmarks(({ bookmarks }) => bookmarks.find((bookmark) => bookmark.tick === tick));
  return (
    <FormDialog
      title={`Bookmark tick ${formatCount(tick)}`}
      actions={
        <Button type="submit" tone="primary">
          Save
        </Button>
      }
      onSubmit={({ note }) => (setBookmark({ tick, note }), closeDialog())}
    >
      <Field label="Note">
        <input name="note" autoComplete="off" defaultValue={existing?.note} />
      </Field>
    </FormDialog>
  );
}
