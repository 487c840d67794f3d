import { Linter } from "eslint";
import tseslint from "typescript-eslint";
import { configs } from "../index.ts";

export const PRELUDE =
  'import { defineSimulation, Fixed, Vec2, Random, SortedMap, type Scene, type SetupContext } from "retick";\n';

/** The rules that a module breaks, in order of place, without their prefix. */
export function brokenRules(code: string, preset = configs.recommended, parserOptions = {}): string[] {
  const config = [
    { ...preset, files: ["**/*.ts"], languageOptions: { parser: tseslint.parser, parserOptions } },
  ];
  const messages = new Linter().verify(PRELUDE + code, config, "toolchain/eslint/testing/subject.ts");
  return messages.map(({ ruleId, message }) => ruleId?.replace("retick/", "") ?? message);
}

export function simulation(hooks: string, before = ""): string {
  return `${before}\nexport default defineSimulation({ name: "test", ${hooks} });`;
}

export function inStep(body: string, before = ""): string {
  return simulation(`step(state, ctx) { ${body} }`, before);
}
