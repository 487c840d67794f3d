import { createElement, type ReactNode } from "react";
import type { DialogId } from "../../model/dialogs.ts";
import { session, usePart } from "../../session.ts";
import { BookmarkDialog } from "./bookmark-dialog.tsx";
import { BranchDialog } from "./branch-dialog.tsx";
import { DiffSettingsDialog } from "./diff-settings-dialog.tsx";
import { Palette } from "./palette.tsx";
import { QuickOpen } from "./quick-open.tsx";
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
  quickOpen: QuickOpen,
};

export function Dialogs(): ReactNode {
  const id = usePart(session.dialogs, (state) => state.dialog);
  const unsavedRun = usePart(session.dialogs, (state) => state.unsavedRun);
  return (
    <>
      {id && createElement(DIALOGS[id])}
      {unsavedRun && <UnsavedDialog key={unsavedRun.id} run={unsavedRun} />}
    </>
  );
}
