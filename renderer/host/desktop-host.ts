import type { Bridge, DesktopMethods } from "../../host/protocol.ts";
import type { Host, OpenResult } from "./host.ts";
import { LocalFiles } from "./local-files.ts";
import { type Invoke, sharedHost, valueOf } from "./shared-host.ts";

export function desktopHost(bridge: Bridge): Host {
  const call: Invoke<DesktopMethods> = async (method, ...args) => valueOf(await bridge.call(method, args));
  const local = new LocalFiles();
  const openDropped = async (file: File): Promise<OpenResult[]> => {
    const reply = await bridge.openDropped(file);
    return reply ? valueOf(reply) : [local.open(file)];
  };
  return {
    ...sharedHost(call, local),
    kind: "desktop",
    onOpenRequest: (listener) => bridge.listen("openRequest", listener),
    chooseReplays: () => call("chooseReplays"),
    chooseFolder: () => call("chooseFolder"),
    openDropped: async ({ files }) => (await Promise.all([...files].map(openDropped))).flat(),
    async chooseSaveTarget(request) {
      const target = await call("chooseSaveTarget", request);
      return target && { name: target.name, write: (bytes) => call("write", target.id, bytes) };
    },
    copyText: (text) => call("copyText", text),
    setMenu: (commands) => void call("setMenu", commands),
    onMenuCommand: (listener) => bridge.listen("menuCommand", listener),
    onOutOfMemory: (listener) => bridge.listen("outOfMemory", listener),
    openDevTools: () => call("openDevTools"),
    keepUnsaved: (runs) => void call("keepUnsaved", runs),
  };
}
