// The development server as a collector. The page gives each of its recordings a second sink, which uploads to it.
import { randomBytes } from "node:crypto";
import { basename, join, resolve } from "node:path";
import type { Plugin } from "vite";
import { isWithin, packageRoot } from "../bundle/index.ts";
import { collectHandler } from "../collector/handler.ts";
import { OWNERS_FILE } from "../collector/match-folders.ts";

export interface SaveRunsOption {
  /**
   * Has the development server save each recording that a page starts, as it is played: to this folder from the
   * game's root, or for `true` to `.retick/runs`. A build is not changed.
   */
  saveRuns?: boolean | string;
}

const DEFAULT_FOLDER = join(".retick", "runs");
const ROUTE = "/@retick/runs";
const BATCH_INTERVAL_MS = 250;
/** Only a page that may load the game's modules learns it. It outlasts a restart for a changed config. */
const token = randomBytes(16).toString("hex");

/** For the page. Each load of it is a match, named by the local time. Under Vitest, a module's address is a file's. */
export const saveRunsText = (base: string): string => `
import { uploadSink } from "retick/browser";
const runsUrl = new URL(${JSON.stringify(base.slice(0, -1) + ROUTE)}, import.meta["url"]);
const now = new Date();
const match = new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, -1).replace("T", "_").replaceAll(":", "-");
if (runsUrl.protocol.startsWith("http"))
  globalThis.__retickCopySink = (name) => uploadSink(runsUrl, {
    match,
    peer: String(name ?? "").match(/[\\p{L}\\p{M}\\p{N}_]+/gu)?.join("-").slice(0, 40) ?? "run",
    token: "${token}",
    batchIntervalMs: ${BATCH_INTERVAL_MS},
    onError: (error) => console.warn("retick: This run is no longer being saved. " + error.message),
  });
`;

export function pluginsToSaveRuns({ saveRuns }: SaveRunsOption): Plugin[] {
  if (!saveRuns) return [];
  let folder: string;
  // A plugin that watches every file, as some for CSS do, would reload the page at each write.
  const isSavedFile = (path: string): boolean =>
    (path.endsWith(".replay") || basename(path) === OWNERS_FILE) && isWithin(folder, resolve(path));

  const plugin: Plugin = {
    name: "retick:save-runs",
    apply: "serve",
    config: ({ server }) => ({
      optimizeDeps: { include: packageRoot().includes("node_modules") ? ["retick/browser"] : [] },
      server: server?.watch === null ? {} : { watch: { ignored: [isSavedFile] } },
    }),
    configResolved({ root }) {
      folder = resolve(root, saveRuns === true ? DEFAULT_FOLDER : saveRuns);
    },
    configureServer({ middlewares, config: { logger } }) {
      const handler = collectHandler(folder, {
        token,
        onFile: (path) => logger.info(`retick: saving ${path}`, { timestamp: true }),
        onRefusal: (reason) => logger.warnOnce(`retick: Part of a run could not be saved. ${reason}`),
      });
      // After Vite's own, which check the request's host and take the base off its path.
      return () => void middlewares.use(ROUTE, handler);
    },
  };
  return [plugin];
}
