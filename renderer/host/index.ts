import type { Bridge } from "../../host/protocol.ts";
import { browserHost } from "./browser-host.ts";
import { desktopHost } from "./desktop-host.ts";
import type { Host } from "./host.ts";

export type * from "./host.ts";

const { retickBridge } = globalThis as { retickBridge?: Bridge };

export const host: Host = retickBridge ? desktopHost(retickBridge) : browserHost();
