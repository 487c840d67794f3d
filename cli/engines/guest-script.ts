import { fileURLToPath } from "node:url";

/** The built script of cli/guest: the jobs and all of sim-core, for an engine that has no modules of ours. */
export const GUEST_SCRIPT_PATH = fileURLToPath(new URL("./guest.js", import.meta.url));
