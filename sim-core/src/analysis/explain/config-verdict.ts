import { ABSENT } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import type { Experiment } from "./experiment.ts";
import type { Verdict } from "./explanation.ts";
import type { Factor, Given } from "./factors.ts";
import { describeFields, describeOthers, type Field, findNeededFields, pathOf } from "./needed-fields.ts";
import type { Side } from "./side.ts";
import { describeDifference } from "./wording.ts";

/** No experiment can tell whether a field is meant to differ between peers, so this covers both cases. */
function remedyFor(subject: string): string {
  return (
    `If ${subject} is meant to differ between peers, like the local player's seat or a local setting, the simulation must not depend on it: ` +
    "treat all players the same there, or send the value as input. If it is a rule of the match, have one peer send it to the others."
  );
}

function remedyForFields(fields: readonly Field[], own: Side, other: Side): string {
  const path = pathOf("config", fields[0]);
  const lacking = [own, other].find((side) =>
    fields.every((field) => field[side === own ? "own" : "other"] === ABSENT),
  );
  const [{ own: ownValue, other: otherValue }] = fields;
  if (
    typeof ownValue !== typeof otherValue &&
    !isObject(ownValue) &&
    !isObject(otherValue) &&
    String(ownValue) === String(otherValue)
  )
    return `Convert ${path} to the same type on every peer. One peer has it as a string, perhaps from a URL or a form.`;
  return lacking
    ? `${lacking.name} lacks ${path}. Make sure that every peer has it before the match starts, or that the simulation does not depend on it.`
    : remedyFor(path);
}

/** For runs that cannot be replayed, of which nothing says which fields matter. */
export function configVerdict(sides: readonly [Side, Side], evidence: string): Verdict {
  const [a, b] = sides.map(({ replay }) => replay.header.config);
  return {
    cause: "config",
    sentences: [`The cause is the config: ${describeDifference("config", a, b, sides)}.`, evidence],
    remedy: remedyFor("that field"),
  };
}

/** `factors` turn one run into the other, and the config is among them. */
export async function neededConfigVerdict(
  experiment: Experiment,
  factors: readonly Factor[],
  evidence: string,
): Promise<Verdict> {
  const { own, other } = experiment;
  const { script, code } = experiment.taking(factors);
  const having = (config: unknown): Given => ({
    code,
    script: { ...script, header: { ...script.header, config } },
  });
  const needed = await findNeededFields(
    own.replay.header.config,
    script.header.config,
    async (config) => (await experiment.run(having(config))) === other.result,
  );
  return {
    cause: "config",
    sentences: [
      `The cause is the config: ${describeFields("config", needed.fields, own, other)}.`,
      evidence,
      ...describeOthers("config", script.header.config, needed),
    ],
    remedy: remedyForFields(needed.fields, own, other),
    narrowed: await experiment.narrowed(
      having(needed.value),
      needed.fields.map((field) => pathOf("config", field)),
    ),
  };
}
