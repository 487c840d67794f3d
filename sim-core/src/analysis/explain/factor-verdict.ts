import { describePhase } from "../../simulation/ambient/portable.ts";
import { decodeInert } from "../../simulation/index.ts";
import type { AmbientValue } from "../../simulation/ambient/handler.ts";
import { textOf } from "../shown.ts";
import { formatLine, sourceLineOf } from "../source-line.ts";
import { codeVerdict } from "./code-verdict.ts";
import { neededConfigVerdict } from "./config-verdict.ts";
import type { Experiment } from "./experiment.ts";
import type { Verdict } from "./explanation.ts";
import type { Factor } from "./factors.ts";
import { findGuiltyCall, type GuiltyCall } from "./guilty-call.ts";
import { neededInputVerdict } from "./input-verdict.ts";
import { writeVerdict } from "./outside-write.ts";
import { ambientRemedy, MATH_REMEDY } from "./remedies.ts";
import type { Divergence, Side } from "./side.ts";
import { listed } from "./wording.ts";

type Pair = readonly [Side, Side];

const FACTOR_NAMES: Record<Factor, string> = {
  seed: "seed",
  config: "config",
  assets: "assets",
  code: "code",
  input: "input",
  write: "writes between steps",
  reads: "ambient values",
  math: "Math results",
};

export function seedVerdict([a, b]: Pair, evidence: string[]): Verdict {
  const seeds = `${textOf(a.replay.header.seed)} in ${a.name} and ${textOf(b.replay.header.seed)} in ${b.name}`;
  return {
    cause: "seed",
    sentences: [`The cause is the seed: it is ${seeds}.`, ...evidence],
    remedy: "Start every peer with the same seed.",
  };
}

function callVerdict(call: GuiltyCall, { own, other }: Experiment): Verdict {
  const line = sourceLineOf(call.stack, own.reproduction.code.bundle);
  const valueText = (value: AmbientValue): string =>
    textOf(call.name.startsWith("ctx.ambient") && typeof value === "object" ? decodeInert(value) : value);
  const what = `${call.name}${call.args ? `(${call.args.join(", ")})` : ""}`;
  const where = `${line.source ? ` at ${formatLine(line.source)},` : ""} ${describePhase(call.phase)}`;
  const results = `${valueText(call.ownValue)} in ${own.name} and ${valueText(call.otherValue)} in ${other.name}`;
  const engines = new Set([own, other].map(({ replay }) => replay.header.engine));
  return {
    cause: call.args ? "engine-math" : "ambient",
    call: { ...line, run: own.label },
    sentences: [
      `The cause is the call of ${what}${where}: it returned ${results}.`,
      ...(call.args && engines.size > 1 ? [`The runs were recorded on ${listed([...engines])}.`] : []),
      `Replaying ${own.name} with the result that ${other.name} got changes its state.`,
    ],
    remedy: call.args ? MATH_REMEDY : ambientRemedy(call.name),
  };
}

/** Words what an experiment has shown. */
export async function factorVerdict(
  { sides, comparison, changes }: Divergence,
  experiment: Experiment,
  factors: readonly Factor[],
): Promise<Verdict> {
  const { own, other, tick } = experiment;
  // Other inputs or code make other ambient calls, whose recorded results then come along without being a cause.
  const causes = factors.filter((factor, index) => index === 0 || (factor !== "reads" && factor !== "math"));
  const given = listed(causes.map((factor) => FACTOR_NAMES[factor]));
  const evidence = `Replaying ${own.name} with the ${given} of ${other.name} gives the same result as ${other.name}.`;
  switch (factors[0]) {
    case "seed":
      return seedVerdict(sides, [evidence]);
    case "config":
      return neededConfigVerdict(experiment, factors, evidence);
    case "assets": {
      const names = listed(comparison.differingAssets.map((name) => `"${name}"`));
      const sentence = `The cause is the assets: the runs have different versions of ${names}.`;
      return {
        cause: "config",
        sentences: [sentence, evidence],
        remedy: "Give every peer the same asset files.",
      };
    }
    case "code": {
      const { script } = experiment.taking(factors);
      const builds = {
        own: own.reproduction,
        label: own.label,
        other: other.reproduction,
        script,
        start: experiment.start,
      };
      const remedy = "Run the same build on every peer, and compare the code hash when they connect.";
      return codeVerdict(builds, evidence, remedy, experiment.work);
    }
    case "input":
      return neededInputVerdict(sides, experiment, factors, evidence);
    case "write":
      return writeVerdict(sides, tick, [evidence]);
    default: {
      const call = await findGuiltyCall(experiment, factors, changes[0]?.path);
      if (call) return callVerdict(call, experiment);
      const isMath = factors[0] === "math";
      const sentences = [
        `The cause is in the ${given}, but no single call was found to be at fault.`,
        evidence,
      ];
      return {
        cause: isMath ? "engine-math" : "ambient",
        sentences,
        remedy: isMath ? MATH_REMEDY : ambientRemedy(),
      };
    }
  }
}
