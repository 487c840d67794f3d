import type { BrowserRequest, Reply, SharedMethods } from "../../host/protocol.ts";
import { chooseDownload, chooseFiles } from "./browser-dialogs.ts";
import type { Host } from "./host.ts";
import { LocalFiles } from "./local-files.ts";
import { openChosenFolder, openDroppedFolder } from "./local-folders.ts";
import { type Invoke, sharedHost, valueOf } from "./shared-host.ts";

const RUNNING_KEY = "retick-running";
const SERVER_GONE =
  'The "retick open" command that served this page has ended. Run it again, and open the new address.';
const TAB_CRASHED =
  "This tab crashed, which can happen when a simulation runs out of memory. No replay was opened this time. Reload the page to try again.";

export function browserHost(): Host {
  const pageId = crypto.randomUUID();
  const call: Invoke<SharedMethods> = async (method, ...args) =>
    valueOf(await send({ pageId, method, args }));
  const local = new LocalFiles();
  const shared = sharedHost(call, local);

  // The key is removed when the page closes, so finding it means that the tab's process died.
  const crashed = sessionStorage.getItem(RUNNING_KEY) !== null;
  sessionStorage.setItem(RUNNING_KEY, "");
  addEventListener("pagehide", () => {
    sessionStorage.removeItem(RUNNING_KEY);
    send({ pageId, method: "leave", args: [] }).catch(() => {});
  });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  return {
    ...shared,
    kind: "browser",
    launchRequest: async () =>
      crashed ? { opened: [{ name: "Retick", error: TAB_CRASHED }] } : shared.launchRequest(),
    onOpenRequest: () => () => {},
    chooseReplays: async () => (await chooseFiles({ accept: ".replay" })).map((file) => local.open(file)),
    chooseFolder: async () => openChosenFolder(local, await chooseFiles({ webkitdirectory: true })),
    async openDropped({ items }) {
      const opened = [...items].map(async (item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry?.isDirectory ? openDroppedFolder(local, entry) : file ? [local.open(file)] : [];
      });
      return (await Promise.all(opened)).flat();
    },
    chooseSaveTarget: chooseDownload,
    copyText: (text) => navigator.clipboard.writeText(text),
    setMenu() {},
    onMenuCommand: () => () => {},
    onOutOfMemory: () => () => {},
    openDevTools: async () => false,
    keepUnsaved: () => {},
  };
}

async function send(request: BrowserRequest): Promise<Reply> {
  const response = await fetch("./call", {
    method: "POST",
    headers: { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` },
    body: JSON.stringify(request),
    keepalive: request.method === "leave",
  }).catch(() => undefined);
  if (!response) return { error: SERVER_GONE };
  if (!response.ok) return { error: await response.text() };
  if (response.headers.get("Content-Type") !== "application/json") {
    return { value: new Uint8Array(await response.arrayBuffer()) };
  }
  return (await response.json()) as Reply;
}
