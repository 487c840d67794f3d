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
  "instrument",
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

const OUTER_LAYERS = {
  toolchain: "^(\\.\\./)+(host|cli|electron|renderer|examples)/",
  host: "^(electron$|(\\.\\./)+(cli|electron|renderer|examples)/)",
  cli: "^(\\.\\./)+(electron|renderer|examples)/",
  electron: "^(\\.\\./)+(cli|examples)/",
  renderer: "^(node:|electron$|(\\.\\./)+(cli|electron|examples)/)",
  examples: "^(#internal|(\\.\\./)+(host|cli|electron|renderer|toolchain)/)",
};

const SEE_LAYERS = "See the layers in docs/architecture.md.";
const outerPatterns = (folder) => [ONLY_PUBLIC_CORE, { regex: OUTER_LAYERS[folder], message: SEE_LAYERS }];

const outerLayerRules = Object.keys(OUTER_LAYERS).map((folder) => ({
  files: [`${folder}/**`],
  ignores: TESTS,
  rules: restrictImports(...outerPatterns(folder)),
}));

// What each folder of renderer/ may import of the others, and of which it may import only types.
const RENDERER_LAYERS = {
  protocol: { uses: [] },
  worker: { uses: ["protocol"] },
  host: { uses: ["protocol"] },
  model: { uses: ["protocol"], types: ["host", "worker"] },
  link: { uses: ["react", "protocol", "host", "model"] },
  widgets: { uses: ["react"], types: ["protocol", "model"] },
  commands: { uses: ["react", "protocol", "model", "session", "widgets"], types: ["host"] },
  panels: { uses: ["react", "protocol", "model", "link", "session", "widgets", "commands"], types: ["host"] },
  app: { uses: ["react", "protocol", "host", "model", "session", "widgets", "commands", "panels"] },
};
const RENDERER_IMPORTS = {
  ...Object.fromEntries(Object.keys(RENDERER_LAYERS).map((folder) => [folder, `^(\\.\\./)+${folder}/`])),
  session: "^(\\.\\./)+session\\.ts$",
  react: "react|^zustand$",
};
const OTHER_PANEL = {
  regex: "^\\.\\./(?!\\.\\./|shared/)",
  message: "What two panels use belongs in panels/shared/.",
};

const rendererLayerRules = Object.entries(RENDERER_LAYERS).map(([folder, { uses, types = [] }]) => ({
  files: [`renderer/${folder}/**`],
  ignores: TESTS,
  rules: restrictImports(
    ...outerPatterns("renderer"),
    ...(folder === "panels" ? [OTHER_PANEL] : []),
    ...Object.entries(RENDERER_IMPORTS)
      .filter(([other]) => other !== folder && !uses.includes(other))
      .map(([other, regex]) => ({ regex, allowTypeImports: types.includes(other), message: SEE_LAYERS })),
  ),
}));

// The model runs in its tests without a page. What it needs of one comes through its Environment.
const PAGE_GLOBALS = Object.keys(globals.browser).filter((name) => !(name in globals["shared-node-browser"]));
const modelRules = {
  files: ["renderer/model/**"],
  ignores: TESTS,
  rules: {
    "no-restricted-globals": ["error", "navigator", "localStorage", "sessionStorage", ...PAGE_GLOBALS],
  },
};

// The game loops around the examples' simulations are free to wait and to read clocks.
const exampleRules = [
  {
    files: ["examples/**/*.ts"],
    ignores: [
      ...TESTS,
      "examples/*/loop.ts",
      "examples/hockey/*.ts",
      "examples/platformer/main.ts",
      "examples/coin-rush/{paint,play}.ts",
    ],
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
  rendererLayerRules,
  modelRules,
  exampleRules,
);
