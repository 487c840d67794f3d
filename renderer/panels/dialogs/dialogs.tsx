import { createElement, useState, type ReactNode } from "react";
import { diffStates, messageOf } from "retick";
import { formatCount } from "../../format.ts";
import { setBookmark, useBookmarks, useGameNotes } from "../../stores/notes.ts";
import { playhead } from "../../stores/playback.ts";
import { closeDialog, useOverlays, type DialogId } from "../../stores/workspace.ts";
import { Button } from "../../widgets/button.tsx";
import { Field, FormDialog } from "../../widgets/dialog.tsx";
import { BranchDialog } from "./branch-dialog.tsx";
import { Palette } from "./palette.tsx";
import { RecordDialog } from "./record-dialog.tsx";
import { ShortcutSheet } from "./shortcut-sheet.tsx";
import { UntilDialog } from "./until-dialog.tsx";

const NO_STATE = { data: null, random: 0n };

const submitButton = (text: string): ReactNode => (
  <Button type="submit" tone="primary">
    {text}
  </Button>
);

function BookmarkDialog(): ReactNode {
  const [tick] = useState(playhead);
  const existing = useBookmarks(({ bookmarks }) => bookmarks.find((bookmark) => bookmark.tick === tick));
  return (
    <FormDialog
      title={`Bookmark tick ${formatCount(tick)}`}
      actions={submitButton("Save")}
      onSubmit={({ note }) => (setBookmark({ tick, note }), closeDialog())}
    >
      <Field label="Note">
        <input name="note" autoComplete="off" defaultValue={existing?.note} />
      </Field>
    </FormDialog>
  );
}

function DiffSettingsDialog(): ReactNode {
  const { tolerance, ignore } = useGameNotes((state) => state.diffSettings);
  const [error, setError] = useState<string>();
  function onSubmit(fields: Record<string, string>): void {
    const paths = fields.ignore.split("\n").flatMap((line) => line.trim() || []);
    try {
      // Comparing nothing with nothing checks the paths.
      diffStates(NO_STATE, NO_STATE, { ignore: paths });
    } catch (thrown) {
      return setError(messageOf(thrown));
    }
    useGameNotes.setState({ diffSettings: { tolerance: Number(fields.tolerance), ignore: paths } });
    closeDialog();
  }
  return (
    <FormDialog title="Diff settings" actions={submitButton("Apply")} error={error} onSubmit={onSubmit}>
      <Field label="Tolerance" hint="Numbers that are at most this far apart count as the same.">
        <input name="tolerance" type="number" min={0} step="any" defaultValue={tolerance} />
      </Field>
      <Field
        label="Ignored paths"
        hint={
          <>
            One a line, such as <code>units[*].sprite</code> or <code>$random</code>.
          </>
        }
      >
        <textarea
          name="ignore"
          className="mono"
          rows={4}
          spellCheck={false}
          defaultValue={ignore.join("\n")}
        />
      </Field>
    </FormDialog>
  );
}

const DIALOGS: Record<DialogId, () => ReactNode> = {
  palette: Palette,
  shortcuts: ShortcutSheet,
  until: UntilDialog,
  branch: BranchDialog,
  record: RecordDialog,
  bookmark: BookmarkDialog,
  diffSettings: DiffSettingsDialog,
};

export function Dialogs(): ReactNode {
  const id = useOverlays((state) => state.dialog);
  return id && createElement(DIALOGS[id]);
}
