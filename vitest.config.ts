import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { groupTestFiles } from "./scripts/test-groups.ts";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^retick$/, replacement: source("sim-core/src/index.ts") },
      { find: /^#internal$/, replacement: source("sim-core/src/internal.ts") },
      { find: /^retick\/capture$/, replacement: source("sim-core/src/capture.ts") },
      { find: /^retick\/(node|browser|phaser|vite|eslint)$/, replacement: source("toolchain/$1/index.ts") },
    ],
  },
  test: {
    projects: Object.entries(groupTestFiles(source("."))).map(([name, include]) => ({
      extends: true,
      test: { name, include, isolate: name === "alone" },
    })),
    maxWorkers: "100%",
    // Rewriting and tracing code makes many short-lived objects.
    execArgv: ["--max-semi-space-size=64"],
    env: {
      // What the tests build is trusted here, and not in the user's own folder.
      RETICK_HOME: source("node_modules/.cache/retick/test-home"),
      // Node parses these at every start, and no unit test uses TLS.
      NODE_EXTRA_CA_CERTS: "",
    },
    setupFiles: ["sim-core/src/testing/seed-properties.ts", "sim-core/src/testing/undo-stubs.ts"],
    // No test measures time; the limit only ends a hang, also on a busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
