import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../build/files.ts";

const PROGRAMS: Record<string, string> = {
  retick: join(ROOT, "dist/cli/retick.js"),
  tsx: join(ROOT, "node_modules/tsx/dist/cli.mjs"),
};

export interface Step {
  command: string;
  status: number | null;
  output: string;
  /** What the page says that it prints. */
  quoted?: string;
}

/** Does what docs/walkthrough.md says in an empty folder, with the built package, except for opening the app. */
export function followWalkthrough(folder: string): Step[] {
  for (const path of ["examples/coin-rush", "examples/platformer/public"])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/retick"), "junction");
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');

  const env = { ...process.env, RETICK_HOME: join(folder, "home") };
  const page = readFileSync(join(ROOT, "docs/walkthrough.md"), "utf8");
  const steps: Step[] = [];
  for (const [, language, text] of page.matchAll(/^```(\w+)\n([^]*?)\n```$/gm)) {
    if (language === "text") steps.at(-1)!.quoted = text;
    if (language === "diff") applyDiff(join(folder, "examples/coin-rush/game.ts"), text);
    if (language !== "sh") continue;
    for (const [, name] of text.matchAll(/^mkdir (.*)/gm)) mkdirSync(join(folder, name));
    for (const [command] of text.matchAll(/^npx (?!retick open).*/gm)) {
      const [, program, ...args] = command.split(" ");
      const { status, stdout, stderr } = spawnSync(process.execPath, [PROGRAMS[program], ...args], {
        cwd: folder,
        env,
        encoding: "utf8",
      });
      steps.push({ command, status, output: stdout + stderr });
    }
  }
  return steps;
}

function applyDiff(file: string, diff: string): void {
  const before = diff.replace(/^\+.*\n?/gm, "").replace(/^./gm, "");
  const after = diff.replace(/^-.*\n?/gm, "").replace(/^./gm, "");
  writeFileSync(file, readFileSync(file, "utf8").replace(before, after));
}
