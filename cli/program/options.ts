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
    `--json and --format ${format} cannot be used together. Give only one of them.`,
  );
}

export const seedOption = (): Option =>
  new Option(
    "--seed <n>",
    `the random seed: a whole number, or text written as '"forest"' (default: that of a replay given as --inputs, or 0)`,
  ).argParser((text) => {
    try {
      return parseSeed(text);
    } catch (error) {
      throw new InvalidArgumentError(`${messageOf(error)} In a shell, write --seed '"forest"'.`);
    }
  });

export const configOption = (): Option =>
  new Option("--config <file>", "a JSON file that becomes ctx.config");

export const inputsOption = (): Option =>
  new Option(
    "--inputs <file>",
    "one input per tick, as JSON Lines or a JSON array, or a replay for its recorded inputs",
  );

export const buildsOption = (): Option =>
  listOption(
    "--builds <folder>",
    "where to find the build of a replay that does not contain its code (default: .retick/builds)",
  );

export const assetOption = (): Option =>
  listOption("--asset <[name=]file>", "a file for ctx.asset(name), if it is not next to the simulation file");

export const ownPackageOption = (): Option =>
  listOption(
    "--own-package <name>",
    "treat this npm package, or @scope/*, as your own code when reporting lines",
  );
