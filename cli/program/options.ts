import { InvalidArgumentError, Option } from "commander";
import { parseSeed } from "#internal";
import { messageOf, RetickError } from "retick";

/** A whole number from `minimum` up. */
export function countOption(flags: string, description: string, minimum = 0): Option {
  return new Option(flags, description).argParser((text) => parseCount(text, minimum));
}

export function parseCount(text: string, minimum: number): number {
  const count = /^\d+$/.test(text) ? Number(text) : NaN;
  if (Number.isSafeInteger(count) && count >= minimum) return count;
  throw new InvalidArgumentError(`Give a whole number from ${minimum} up.`);
}

/** A finite number that is not negative. */
export function amountOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((text) => {
    const amount = text.trim() === "" ? NaN : Number(text);
    if (Number.isFinite(amount) && amount >= 0) return amount;
    throw new InvalidArgumentError("Give a number that is not negative, such as 0.001 or 30.");
  });
}

/** An option that may be given many times, and gives a list. */
export function listOption(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser((text, earlier: string[] = []) => [
    ...earlier,
    text,
  ]);
}

export function assertFormatFitsJson(
  { format, json }: { format?: string; json?: boolean },
  jsonFormats: readonly string[],
): void {
  if (!json || format === undefined || jsonFormats.includes(format)) return;
  throw new RetickError(
    "bad-input",
    `--json and --format ${format} ask for different things. Give one of them.`,
  );
}

export const seedOption = (): Option =>
  new Option("--seed <n>", "the run's seed").argParser((text) => {
    try {
      return parseSeed(text);
    } catch (error) {
      throw new InvalidArgumentError(`${messageOf(error)} In a shell, write --seed '"forest"'.`);
    }
  });

export const configOption = (): Option =>
  new Option("--config <file>", "a JSON file that becomes ctx.config");

export const inputsOption = (): Option =>
  new Option("--inputs <file>", "one input a tick, as JSON Lines or a JSON array");

export const buildsOption = (): Option =>
  listOption(
    "--builds <folder>",
    "where the build of a replay with external code is (default: .retick/builds)",
  );

export const assetOption = (): Option =>
  listOption("--asset <[name=]file>", "a file for ctx.asset(name) that is not beside the simulation");

export const ownPackageOption = (): Option =>
  listOption("--own-package <name>", "an npm package, or @scope/*, whose lines are to be named as your own");
