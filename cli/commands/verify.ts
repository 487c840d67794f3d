import { mkdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname } from "node:path";
import { Option } from "commander";
import { counted } from "#internal";
import { withFile } from "../../toolchain/node/file-errors.ts";
import { assertNotInput } from "../../toolchain/node/safe-write.ts";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption } from "../program/options.ts";
import { withProgress } from "../program/progress.ts";
import { notice, oneLine, writeError } from "../program/terminal.ts";
import { listFiles, parseShard, shardOf, type Shard } from "../verify/choose-files.ts";
import { junitReport } from "../verify/junit.ts";
import { countOf, type Verdict } from "../verify/verdict.ts";
import { verifyFiles } from "../verify/verify-files.ts";

interface VerifyOptions {
  shard?: Shard;
  junit?: string;
  invariants?: boolean;
  jobs?: number;
}

const STATUS_LABELS = { passed: "ok   ", failed: "FAIL ", error: "ERROR" };

function messageWithFile({ file, message }: Verdict): string {
  const prefix = `${oneLine(file)}: `;
  return message.startsWith(prefix) ? message : prefix + message;
}

function textOf(verdicts: readonly Verdict[], tickCount: number): string {
  const lines = verdicts.map((verdict) =>
    `${STATUS_LABELS[verdict.status]} ${messageWithFile(verdict)}`.replaceAll("\n", "\n      "),
  );
  const passed = `${countOf(verdicts, "passed")} of ${counted(verdicts.length, "replay")} passed`;
  return [...lines, `${passed}; ${counted(tickCount, "tick")} verified.`].join("\n");
}

export const verifyCommand = defineCommand({
  name: "verify",
  summary: "re-simulate replays and check every recorded hash",
  details: "Exit code 1 means that a run diverges from its recording, throws, or has no tick to check.",
  examples: ["verify run.replay", "verify replays/ --sim game.ts --shard 1/4 --junit verify.xml"],
  arguments: { "<files...>": "replays, or folders to search for replays" },
  runsReplays: true,
  options: [
    new Option("--shard <i/n>", "split the files into n groups, and verify only group i").argParser(
      parseShard,
    ),
    new Option("--junit <file>", "also write a JUnit XML report"),
    new Option("--invariants", "fail a run that breaks an invariant"),
    countOption("--jobs <n>", "how many replays to verify at once (default: one per CPU core)", 1),
  ],
  async run(invocation: Invocation<VerifyOptions>, paths: string[]) {
    const { sim, shard, junit, jobs = availableParallelism() } = invocation.options;
    const allFiles = listFiles(paths).map((file) => invocation.noteInput(file));
    const files = shard ? shardOf(allFiles, shard) : allFiles;
    if (junit !== undefined) {
      assertNotInput(junit, allFiles);
      withFile("write", junit, () => mkdirSync(dirname(junit), { recursive: true }));
    }
    // Code that does not compile is one error, not one for each file.
    if (sim !== undefined) await invocation.bundle(sim);
    const verdicts = await withProgress("Verifying", (onProgress) =>
      verifyFiles(invocation, files, { jobCount: jobs, onProgress }),
    );

    for (const { file, status, message, notices = [] } of verdicts) {
      for (const text of notices) notice(oneLine(`${file}: ${text}`));
      if (status === "error")
        writeError(`error: ${message.includes(file) ? "" : `${oneLine(file)}: `}${message}\n`);
    }
    const ticks = verdicts.reduce((sum, verdict) => sum + (verdict.ticks ?? 0), 0);
    const [passed, failed, errors] = (["passed", "failed", "error"] as const).map((kind) =>
      countOf(verdicts, kind),
    );
    if (junit !== undefined) invocation.writeFile(junit, junitReport(verdicts));
    const json = { ok: passed === verdicts.length, passed, failed, errors, ticks, results: verdicts };
    if (errors < verdicts.length || invocation.options.json)
      invocation.report({ json, text: textOf(verdicts, ticks) });
    return errors > 0 ? 2 : failed > 0 ? 1 : 0;
  },
});
