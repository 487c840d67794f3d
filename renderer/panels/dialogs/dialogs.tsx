import { createElement, type ReactNode } from "react";
import { useUnsavedQuestion } from "../../session/unsaved.ts";
import { useOverlays, type DialogId } from "../../stores/workspace.ts";
import { BookmarkDialog } from "./bookmark-dialog.tsx";
import { BranchDialog } from "./branch-dialog.tsx";
import { DiffSettingsDialog } from "./diff-settings-dialog.tsx";
import { Palette } from "./palette.tsx";
import { RecordDialog } from "./record-dialog.tsx";
import { ShortcutSheet } from "./shortcut-sheet.tsx";
import { UnsavedDialog } from "./unsaved-dialog.tsx";
import { UntilDialog } from "./until-dialog.tsx";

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
  const question = useUnsavedQuestion((state) => state.question);
  return (
    <>
      {id && createElement(DIALOGS[id])}
      {question && <UnsavedDialog key={question.run.id} {...question} />}
    </>
  );
}
