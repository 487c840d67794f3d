import { contextBridge, ipcRenderer, webUtils } from "electron";
import type { Bridge } from "../host/protocol.ts";
import { REQUEST_CHANNEL, DROP_CHANNEL, EVENT_CHANNEL } from "./channels.ts";

// Each of the page's workers has a listener.
ipcRenderer.setMaxListeners(0);

const bridge: Bridge = {
  call: (method, args) => ipcRenderer.invoke(REQUEST_CHANNEL, method, args),
  async openDropped(file) {
    const path = webUtils.getPathForFile(file);
    return path === "" ? undefined : ipcRenderer.invoke(DROP_CHANNEL, path);
  },
  listen(name, listener) {
    const relay = (_event: unknown, sentName: string, value: Parameters<typeof listener>[0]): void => {
      if (sentName === name) listener(value);
    };
    ipcRenderer.on(EVENT_CHANNEL, relay);
    return () => void ipcRenderer.off(EVENT_CHANNEL, relay);
  },
};

contextBridge.exposeInMainWorld("retickBridge", bridge);
