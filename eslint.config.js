import js from "@eslint/js";
import importX from "eslint-plugin-import-x";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import { tsImport } from "tsx/esm/api";
import tseslint from "typescript-eslint";

const { configs: retick } = await tsImport("./toolchain/eslint/index.ts", import.meta.url);

const TESTS = ["**/*.test.{ts,tsx}", "**/testing/**", "e2e/**"];

// A folder of sim-core imports only from those before it.
const CORE_LAYERS = [
  "math",
  "primitives",
  "bits",
  "state",
  "simulation",
  "replay",
  "diff",
  "analysis",
  "operations",
];

const restrictImports = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });
const NO_PLATFORM = {
  regex: "^(node:|electron$|react|retick)",
  message: "sim-core runs in any JS engine and depends on nothing outside it.",
};
const ONLY_PUBLIC_CORE = { regex: "sim-core", message: 'Import sim-core through "retick" or "#internal".' };

const coreLayerRules = CORE_LAYERS.map((layer, position) => ({
  files: [`sim-core/src/${layer}/**`],
  ignores: TESTS,
  rules: restrictImports(NO_PLATFORM, {
    regex: `^(\\.\\./)+(${["index\\.ts", "internal\\.ts", ...CORE_LAYERS.slice(position + 1).map((later) => `${later}/`)].join("|")})`,
    message: `The order of the layers is ${CORE_LAYERS.join(", ")}.`,
  }),
}));

const outerLayerRules = Object.entries({
  toolchain: "^(\\.\\./)+(host|cli|electron|renderer|examples)/",
  host: "^(electron$|(\\.\\./)+(cli|electron|renderer|examples)/)",
  cli: "^(\\.\\./)+(electron|renderer|examples)/",
  electron: "^(\\.\\./)+(cli|examples)/",
  renderer: "^(node:|electron$|(\\.\\./)+(cli|electron|examples)/)",
  examples: "^(#internal|(\\.\\./)+(host|cli|electron|renderer|toolchain)/)",
}).map(([folder, regex]) => ({
  files: [`${folder}/**`],
  ignores: TESTS,
  rules: restrictImports(ONLY_PUBLIC_CORE, { regex, message: "See the layers in docs/architecture.md." }),
}));

// The game loops around the examples' simulations are free to wait and to read clocks.
const exampleRules = [
  {
    files: ["examples/**/*.ts"],
    ignores: [...TESTS, "examples/*/loop.ts", "examples/hockey/*.ts"],
    extends: [retick.recommended],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  {
    files: ["examples/skirmish/*.ts", "examples/hockey/simulation/*.ts"],
    ignores: TESTS,
    extends: [retick.strict],
  },
];

export default defineConfig(
  globalIgnores(["**/dist", "release", "test-results", "playwright-report"]),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["**/*.{ts,tsx}"],
    ignores: TESTS,
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/parsers": { "@typescript-eslint/parser": [".ts", ".tsx"] },
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  { files: ["renderer/**"], extends: [reactHooks.configs.flat.recommended] },
  coreLayerRules,
  outerLayerRules,
  exampleRules,
);
