import { type BrowserWindow, dialog } from "electron";

const CHOICES = ["Save…", "Discard", "Cancel"] as const;

/** The page objects to being closed while it holds an unsaved run. Electron shows no dialog for that by itself. */
export function guardUnsaved(window: BrowserWindow, save: () => void): void {
  window.webContents.on("will-prevent-unload", (event) => {
    const choice = ask(window);
    if (choice === "Discard") event.preventDefault();
    if (choice === "Save…") save();
  });
}

function ask(window: BrowserWindow): (typeof CHOICES)[number] {
  const index = dialog.showMessageBoxSync(window, {
    type: "warning",
    message: "This window has a run that is not saved.",
    detail: "It exists only in memory, and will be lost if you close the window.",
    buttons: [...CHOICES],
    defaultId: CHOICES.indexOf("Save…"),
    cancelId: CHOICES.indexOf("Cancel"),
  });
  return CHOICES[index];
}
