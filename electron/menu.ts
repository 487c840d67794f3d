import { app, Menu, type MenuItemConstructorOptions as Item, type WebContents } from "electron";
import * as v from "valibot";
import type { MenuCommand } from "../host/protocol.ts";

const SEPARATOR: Item = { type: "separator" };
const ON_MAC = process.platform === "darwin";

export const MenuCommandSchema = v.object({
  id: v.string(),
  label: v.string(),
  menu: v.picklist(["File", "View", "Playback", "Debug", "Help"]),
  shortcut: v.optional(v.string()),
  enabled: v.boolean(),
});

export interface MenuModel {
  commands: MenuCommand[];
  recentPaths: string[];
  run(commandId: string): void;
  openRecent(path: string): void;
  clearRecent(): void;
  newWindow(): void;
}

export function showMenu(model: MenuModel): void {
  const itemsOf = (menu: MenuCommand["menu"]): Item[] =>
    model.commands.filter((command) => command.menu === menu).map((command) => commandItem(command, model));
  const file: Item[] = [
    ...itemsOf("File"),
    recentItem(model),
    SEPARATOR,
    { label: "New Window", accelerator: "CmdOrCtrl+Shift+N", click: model.newWindow },
    { role: ON_MAC ? "close" : "quit" },
  ];
  const zoom: Item[] = [{ role: "zoomIn" }, { role: "zoomOut" }, { role: "resetZoom" }];
  const template: Item[] = [
    ...(ON_MAC ? [{ role: "appMenu" } as const] : []),
    { label: "&File", submenu: file },
    { role: "editMenu", label: "&Edit" },
    { label: "&View", submenu: [...itemsOf("View"), SEPARATOR, ...zoom, { role: "togglefullscreen" }] },
    { label: "&Playback", submenu: itemsOf("Playback") },
    { label: "&Debug", submenu: [...itemsOf("Debug"), SEPARATOR, { role: "toggleDevTools" }] },
    ...(ON_MAC ? [{ role: "windowMenu" } as const] : []),
    {
      role: "help",
      label: "&Help",
      submenu: [...itemsOf("Help"), { label: "About Retick", click: () => app.showAboutPanel() }],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

/** macOS fires each shortcut that a menu shows, unless the page took the key. Plain keys are the page's alone. */
export function keepPlainKeysFromMenu(contents: WebContents): void {
  if (ON_MAC) contents.on("before-input-event", (_event, { meta }) => contents.setIgnoreMenuShortcuts(!meta));
}

function commandItem({ id, label, shortcut, enabled }: MenuCommand, model: MenuModel): Item {
  return {
    id,
    label: literal(label),
    enabled,
    accelerator: shortcut,
    registerAccelerator: false,
    click: () => model.run(id),
  };
}

function recentItem({ recentPaths, openRecent, clearRecent }: MenuModel): Item {
  const files = recentPaths.map((path) => ({ label: literal(path), click: () => openRecent(path) }));
  return {
    id: "open-recent",
    label: "Open Recent",
    enabled: files.length > 0,
    submenu: [...files, SEPARATOR, { label: "Clear Recent Files", click: clearRecent }],
  };
}

// A lone ampersand would underline the next letter.
function literal(label: string): string {
  return label.replaceAll("&", "&&");
}
