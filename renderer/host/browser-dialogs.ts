import type { SaveRequest, SaveTarget } from "./host.ts";
import "./browser-dialogs.css";

/** The browser has read a download long before this. */
const DOWNLOAD_LIFETIME_MS = 60_000;

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function chooseFiles(kind: { accept: string } | { webkitdirectory: true }): Promise<File[]> {
  return new Promise((resolve) => {
    const input = element("input", { type: "file", multiple: true, ...kind });
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}

/** A download has no dialog in which to pick a format, so the page asks first where there are several. */
export async function chooseDownload(request: SaveRequest): Promise<SaveTarget | undefined> {
  const name = request.filters.length > 1 ? await askForFormat(request) : request.suggestedName;
  if (name === undefined) return undefined;
  return {
    name,
    async write(bytes) {
      const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFETIME_MS);
    },
  };
}

function askForFormat({ suggestedName, filters }: SaveRequest): Promise<string | undefined> {
  const stem = suggestedName.replace(/\.[^.]*$/, "");
  const choices = filters.map(({ name, extensions: [extension] }) =>
    element("button", { value: `${stem}.${extension}` }, name, element("small", {}, `.${extension}`)),
  );
  const title = "Download as";
  const form = element(
    "form",
    { method: "dialog" },
    element("h2", {}, title),
    ...choices,
    element("button", {}, "Cancel"),
  );
  const dialog = element("dialog", { className: "download-dialog", ariaLabel: title }, form);
  // Keeps the dialog's keys from the app's shortcuts.
  dialog.onkeydown = (event) => event.stopPropagation();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue || undefined);
    };
  });
}
