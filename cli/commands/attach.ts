import { Option } from "commander";
import { attachCode, RetickError, withoutSources, type Replay, type SimulationBundle } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { oneLine } from "../program/terminal.ts";
import { formatSize } from "../program/words.ts";

interface AttachOptions {
  output: string;
  sim?: string;
  code: boolean;
  sources: boolean;
}

async function chosenCode(
  invocation: Invocation<AttachOptions>,
  replay: Replay,
): Promise<SimulationBundle | undefined> {
  const { sim, code, sources } = invocation.options;
  const isContradictory = sim !== undefined && !code;
  const changesNothing = sim === undefined && code && sources;
  if (isContradictory || changesNothing) {
    throw new RetickError(
      "bad-input",
      "Give either a simulation file to attach, or --no-code or --no-sources.",
    );
  }
  if (!code) return undefined;
  const bundle = sim === undefined ? await replay.code() : await invocation.bundle(sim);
  return bundle && !sources ? withoutSources(bundle) : bundle;
}

export const attachCommand = defineCommand({
  name: "attach",
  summary: "copy a replay, adding or removing the simulation's code",
  details: "Afterwards, run `retick verify` to check that the attached code reproduces the recording.",
  examples: ["attach bare.replay game.ts -o run.replay", "attach run.replay --no-code -o public.replay"],
  arguments: { "<file>": "a replay", "[simulation]": "the simulation file that it was recorded with" },
  writesReplay: true,
  options: [
    new Option("--sim <file>", "the same as giving the simulation file as an argument"),
    new Option("--no-code", "remove the code"),
    new Option("--no-sources", "remove the source text, but keep the code"),
  ],
  async run(invocation: Invocation<AttachOptions>, file: string, simulationFile?: string) {
    invocation.options.sim ??= simulationFile;
    const { output } = invocation.options;
    // External code stays out of the copy, which may be on its way to others.
    const { replay, source } = await invocation.openReplay(file, { builds: [] });
    const bundle = await chosenCode(invocation, replay);
    const bytes = await attachCode(source.read(0, source.size), bundle);
    invocation.writeFile(output, bytes);
    invocation.report({
      json: { file: output, bytes: bytes.length, codeHash: bundle?.hash ?? null },
      text: oneLine(`Wrote ${output} ${bundle ? "with" : "without"} code (${formatSize(bytes.length)}).`),
    });
    return 0;
  },
});
