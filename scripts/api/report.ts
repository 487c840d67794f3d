import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { libraryLines } from "./library-lines.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const REPORT_FILE = join(ROOT, "compatibility/api.txt");

/** The first column of one section of a command's help. */
function helpColumn(command: string[], section: string): string[] {
  const help = execFileSync(process.execPath, [join(ROOT, "dist/cli/retick.js"), ...command, "--help"], {
    encoding: "utf8",
  });
  const rows = help.split(`\n${section}:\n`)[1]?.split("\n\n")[0] ?? "";
  return [...rows.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, cell]) => cell);
}

function commandLines(): string[] {
  return helpColumn([], "Commands").flatMap((usage) => {
    const [name] = usage.split(" ");
    const flags = name === "help" ? [] : helpColumn([name], "Options");
    return [`command: ${usage}`, ...flags.map((flag) => `command: ${name} ${flag}`)];
  });
}

/** How the built package differs from the committed report. */
export function compareWithReport(): { current: string[]; added: string[]; removed: string[] } {
  const current = new Set([...libraryLines(ROOT), ...commandLines()]);
  const reported = new Set(
    existsSync(REPORT_FILE) ? readFileSync(REPORT_FILE, "utf8").trim().split("\n") : [],
  );
  return {
    current: [...current].sort(),
    added: [...current].filter((line) => !reported.has(line)),
    removed: [...reported].filter((line) => !current.has(line)),
  };
}
