import { useState, type ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Field, FormDialog } from "./dialog.tsx";

export function BookmarkDialog(): ReactNode {
  const [tick] = useState(session.playback.tick);
  const existing = usePart(session.bookmarks, ({ bookmarks }) =>
    bookmarks.find((bookmark) => bookmark.tick === tick),
  );
  return (
    <FormDialog
      title={`Bookmark tick ${formatCount(tick)}`}
      actions={
        <Button type="submit" tone="primary">
          Save
        </Button>
      }
      onSubmit={({ note }) => (session.bookmarks.put({ tick, note }), session.dialogs.close())}
    >
      <Field label="Note">
        <input name="note" autoComplete="off" defaultValue={existing?.note} />
      </Field>
    </FormDialog>
  );
}
