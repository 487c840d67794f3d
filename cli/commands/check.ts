import { mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { adviceOn, counted } from "#internal";
import { Option } from "commander";
import { type Finding, RetickError, type Seed, toJson } from "retick";
import { isReplayFile } from "../../toolchain/bundle/is-replay.ts";
import { withFile } from "../../toolchain/node/file-errors.ts";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import {
  assetOption,
  configOption,
  countOption,
  inputsOption,
  ownPackageOption,
  seedOption,
} from "../program/options.ts";
import type { JobRunner } from "../program/job-runner.ts";
import { culpritParagraphs, hiddenLines, ownPackageHint } from "../program/culprit-text.ts";
import { readPlay } from "../program/recorded-inputs.ts";
import { paragraphs, sourceJson } from "../program/source-text.ts";
import { oneLine, writeError } from "../program/terminal.ts";
import { describeCosts, describeFailure, describeUnhashed } from "../program/words.ts";
import { type Engine, ENGINES } from "../jobs/job.ts";

interface CheckOptions {
  ticks?: number;
  runs?: number;
  seed?: Seed;
  seeds?: number;
  inputs?: string;
  config?: string;
  asset?: string[];
  engine?: Engine;
  replays?: string;
}

type SavedFinding = Omit<Finding, "replay" | "reference"> & {
  replay: string | null;
  reference: string | null;
};

function seedsOf({ seed = 0, seeds = 1 }: CheckOptions): Seed[] {
  if (seeds === 1) return [seed];
  if (typeof seed === "string")
    throw new RetickError("bad-input", "--seeds counts up from --seed, so --seed must be a number.");
  return Array.from({ length: seeds }, (_, index) =>
    typeof seed === "bigint" ? seed + BigInt(index) : seed + index,
  );
}

async function findOnEngine(
  runner: JobRunner,
  runs: readonly Uint8Array[],
  engine: Engine,
): Promise<Finding[]> {
  for (const reference of runs) {
    const other = await runner.run("rerun", { bytes: reference }, { label: `Running on ${engine}`, engine });
    const finding = await runner.run("compareEngines", { reference, other }, { label: "Comparing" });
    if (finding) return [finding];
  }
  return [];
}

/** Returns a function that saves a replay and returns its path. A replay that several findings share is saved once. */
function replaySaver(
  invocation: Invocation<CheckOptions>,
): (bytes: Uint8Array | undefined, name: string) => string | null {
  const paths = new Map<Uint8Array, string>();
  let folder: string | undefined;
  return (bytes, name) => {
    if (!bytes) return null;
    const wanted = invocation.options.replays;
    if (wanted !== undefined) withFile("write", wanted, () => mkdirSync(wanted, { recursive: true }));
    folder ??= wanted ?? mkdtempSync(join(tmpdir(), "retick-check-"));
    if (!paths.has(bytes)) {
      paths.set(bytes, join(folder, `${paths.size + 1}-${name}.replay`));
      invocation.writeFile(paths.get(bytes)!, bytes);
    }
    return paths.get(bytes)!;
  };
}

/** The answer, the lines at fault and the remedy come first, and the evidence below them. */
function textOf(finding: SavedFinding, ownPackages: readonly string[] | undefined): string {
  const { kind, tick, seed, message, culprits, hidden, remedy, replay, reference } = finding;
  const [summary, ...evidence] = message.split(/(?<=\.) (?=[A-Z`])/);
  const files =
    replay === null ? [] : [reference === null ? `Replay: ${replay}` : `Replays: ${reference} ${replay}`];
  return paragraphs([
    `${kind}, tick ${tick}, seed ${seed}: ${summary}`,
    ...hiddenLines(hidden),
    ...culpritParagraphs(culprits).flat(),
    `Remedy: ${remedy}`,
    ...(evidence.length > 0 ? ["Evidence:", ...evidence.map((sentence) => `  ${sentence}`)] : []),
    ...files,
    ...ownPackageHint(culprits, ownPackages),
  ]);
}

export const checkCommand = defineCommand({
  name: "check",
  summary: "test a simulation, on one machine, for anything that would make two peers diverge",
  details:
    "It repeats the run, both in the same loaded copy of the code and in fresh copies. It restores snapshots, and " +
    "rolls back from wrong predictions. It also watches for calls such as Date.now(), inconsistent sort " +
    "comparators, async work and broken invariants. Exit code 1 means that it found a problem. If a step throws, " +
    "it saves a replay of that run and exits with code 2.",
  examples: ["check game.ts --ticks 3600 --seeds 20", "check game.ts --runs 1000 --engine jsc"],
  arguments: { "<simulation>": "a TypeScript or JavaScript file whose default export is a simulation" },
  options: [
    countOption("--ticks <n>", "how many ticks to run (default: the number of inputs, or 600)", 1),
    countOption("--runs <n>", "how many times to run each seed without reloading the code (default: 2)", 1),
    seedOption(),
    countOption("--seeds <n>", "try this many seeds, counting up from --seed", 1),
    inputsOption(),
    configOption(),
    assetOption(),
    ownPackageOption(),
    new Option("--engine <engine>", "also compare with a run on this JS engine").choices(ENGINES),
    new Option("--replays <folder>", "where to save each finding's replay (default: a new temporary folder)"),
  ],
  async run(invocation: Invocation<CheckOptions>, file: string) {
    const { ticks, runs, engine, inputs, seeds, asset } = invocation.options;
    if (isReplayFile(file))
      throw new RetickError(
        "bad-input",
        `${file} is a replay, but \`check\` takes a simulation file. To check that the replay reproduces, run ` +
          `\`retick verify ${file}\`. To check a simulation with its inputs, run \`retick check SIMULATION --inputs ${file}\`.`,
      );
    const { seed, ...play } = await readPlay(invocation);
    const request = {
      ...{ ...play, ticks, runs, seeds: seedsOf({ seed, seeds }), keepsRuns: engine !== undefined },
      assets: invocation.readAssets(asset),
    };
    const runner = await invocation.openSimulation(file);
    const result = await runner.run("check", request, { label: "Checking" });
    const save = replaySaver(invocation);
    const found = [...result.findings, ...(engine ? await findOnEngine(runner, result.runs, engine) : [])];
    // Findings share no replay but that of a seed's first run.
    const isShared = ({ replay }: Finding): boolean =>
      found.filter((other) => other.replay === replay || other.reference === replay).length > 1;
    const findings = found.map((finding): SavedFinding => ({
      ...finding,
      reference: save(finding.reference, "first-run"),
      replay: save(finding.replay, isShared(finding) ? "first-run" : finding.kind),
    }));
    const failure = result.failure && { ...result.failure, replay: save(result.failure.replay, "error") };
    if (failure) {
      const where = oneLine(`That run had seed ${failure.seed}, and its replay is ${failure.replay}.`);
      const hint =
        inputs === undefined
          ? " If the simulation has no `bot`, every input is null; use --inputs to give others."
          : "";
      writeError(`error: ${describeFailure(failure)}\n${where}${hint}\n`);
    }
    const { unhashed = [], harmlessReads = [], costs } = result;
    const clockNotices = harmlessReads.map(({ name, source }) =>
      oneLine(
        `${name} reads the clock at ${source?.file}:${source?.line}, but that does not change the run: other times gave the same hashes.`,
      ),
    );
    const { describePageUses } = await import("../../toolchain/bundle/page-uses.ts");
    const pageNotice = oneLine(describePageUses(runner.code!));
    const summary =
      findings.length > 0
        ? `${counted(findings.length, "finding")}.`
        : failure
          ? "No finding before the error."
          : "No finding.";
    invocation.report({
      json: {
        findings: findings.map((finding) => ({
          ...finding,
          seed: toJson(finding.seed),
          ...sourceJson(finding),
        })),
        unhashed,
        harmlessReads: harmlessReads.map((read) => ({ name: read.name, ...sourceJson(read) })),
        costly: costs?.costly ?? [],
        notices: [...adviceOn(unhashed), ...clockNotices, pageNotice].filter(Boolean),
        failure: failure ? { ...failure, seed: toJson(failure.seed) } : null,
      },
      text: [
        ...findings.map((finding) => textOf(finding, invocation.options.ownPackage)),
        clockNotices.join("\n"),
        pageNotice,
        describeUnhashed(unhashed),
        describeCosts(costs?.costly ?? [], costs?.ignored),
        summary,
      ]
        .filter(Boolean)
        .join("\n\n"),
    });
    return findings.length > 0 ? 1 : failure ? 2 : 0;
  },
});
