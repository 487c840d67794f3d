import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { messageOf } from "retick";
import { packageRoot } from "../../toolchain/bundle/index.ts";
import { neverSettledError } from "../engines/settle.ts";
import { Invocation, type SharedOptions } from "./invocation.ts";
import type { AnyCommand, CommandSpec, ExitCode } from "./command.ts";
import { buildsOption, countOption, ownPackageOption } from "./options.ts";
import { adviceOnScript, describeError } from "./remedies.ts";
import { notice, writeError, writeOut } from "./terminal.ts";

const EXIT_CODES = `Exit codes:
  0  the runs are the same, or nothing was found
  1  the runs differ, or something was found
  2  an error`;

function addCommand(
  program: Command,
  spec: CommandSpec<unknown, unknown[]>,
  onExit: (code: ExitCode) => void,
): void {
  const command = program.command(spec.name).summary(spec.summary);
  command.description(
    [`${spec.summary[0].toUpperCase()}${spec.summary.slice(1)}.`, spec.details ?? ""].join(" ").trim(),
  );
  command.showHelpAfterError(`See \`retick ${spec.name} --help\`.`);
  for (const [syntax, description] of Object.entries(spec.arguments)) command.argument(syntax, description);
  if (spec.writesReplay) command.requiredOption("-o, --output <file>", "the replay to write");
  for (const option of spec.options ?? []) command.addOption(option);
  if (spec.runsReplays) {
    command
      .option("--sim <file>", "run this simulation file instead of the replay's own code")
      .addOption(buildsOption())
      .addOption(ownPackageOption())
      .option("--trust", "run the replay's code outside the sandbox, at full speed and with your permissions")
      .addOption(countOption("--time-limit <seconds>", "stop a replay's code after this long", 1));
  }
  command.option("--json", "print the result as JSON");
  if (!spec.writesReplay) command.option("-o, --output <file>", "write the result to this file");
  const examples = spec.examples.map((example) => `  retick ${example}`);
  command.addHelpText("after", ["", examples.length > 1 ? "Examples:" : "Example:", ...examples].join("\n"));
  const takesSim = command.options.some(({ long }) => long === "--sim");
  command.configureOutput({
    outputError(text, write) {
      const extra = command.args[command.registeredArguments.length] ?? "";
      const advice = takesSim && text.includes("too many arguments") && adviceOnScript(extra);
      write(advice ? `${text}${extra} is one too many. ${advice}\n` : text);
    },
  });
  command.action(async () => {
    const invocation = new Invocation<unknown>(command.opts<SharedOptions>(), { ...spec, takesSim });
    try {
      onExit(await spec.run(invocation, ...command.processedArgs));
    } catch (error) {
      throw await invocation.nameDamagedFile(error);
    }
  });
}

function reportError(error: unknown): ExitCode {
  const stack = process.env.RETICK_DEBUG && error instanceof Error ? `${error.stack}\n` : "";
  writeError(`error: ${describeError(error)}\n${stack}`);
  return 2;
}

/** What a simulation leaves behind in this thread must not end in a stack trace or a wrong exit code. */
function guardProcess(): void {
  process.on("uncaughtException", (error) => process.exit(reportError(error)));
  process.on("unhandledRejection", (error) =>
    notice(`A promise was rejected and not handled: ${messageOf(error)}`),
  );
  process.on("beforeExit", () => process.exit(reportError(neverSettledError())));
}

export async function runProgram(commands: readonly AnyCommand[], argv: string[]): Promise<ExitCode> {
  guardProcess();
  const { version, description } = JSON.parse(readFileSync(join(packageRoot(), "package.json"), "utf8"));
  const program = new Command("retick")
    .description(`${description}.`)
    .version(version)
    .exitOverride()
    .configureOutput({ writeOut, writeErr: writeError })
    .addHelpText("after", `\nExample:\n  retick record game.ts --seed 7 -o run.replay\n\n${EXIT_CODES}`);
  let exitCode: ExitCode = 0;
  for (const spec of commands)
    addCommand(program, spec as CommandSpec<unknown, never>, (code) => (exitCode = code));
  try {
    await program.parseAsync(argv, { from: "node" });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return reportError(error);
    return error.exitCode === 0 ? 0 : 2;
  }
}
