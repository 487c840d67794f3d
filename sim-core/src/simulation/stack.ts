import { isRetickError, messageOf, RetickError } from "../errors.ts";
import { pageAdviceOn } from "./page-globals.ts";

/** Lines and columns count from 1. */
export interface StackFrame {
  file: string;
  line: number;
  column: number;
  functionName?: string;
}

export interface ThrownError {
  name: string;
  message: string;
  /** Innermost first, without sim-core's own frames. */
  stack: StackFrame[];
}

const V8_FRAME = /^\s*at (?:async )?(?:(.*?) \()?(.+?):(\d+):(\d+)\)?$/;
const JSC_FRAME = /^([^@]*)@(.+):(\d+):(\d+)$/;
const MAX_FRAME_LENGTH = 2000;
const NOT_THE_USERS = /^node:|[/\\]sim-core[/\\](dist|src)[/\\](?!.*\.test\.)|[/\\]deps[/\\]retick/;

/** Reads the stack text of V8, QuickJS, JavaScriptCore and SpiderMonkey. */
export function parseStack(stack: string): StackFrame[] {
  return stack.split("\n").flatMap((text) => {
    const match = text.length > MAX_FRAME_LENGTH ? null : (V8_FRAME.exec(text) ?? JSC_FRAME.exec(text));
    if (!match) return [];
    const [, calledAs, file, line, column] = match;
    // V8 names a method after its receiver, which for a simulation's hooks says nothing.
    const functionName = calledAs?.replace(/^Object\./, "");
    return [{ file, line: Number(line), column: Number(column), ...(functionName && { functionName }) }];
  });
}

/** For code that was not bundled. Only a file's name, or its path in node_modules, is kept, so that no path of the user's gets into a replay. */
export function locateUnbundled(stack: string): StackFrame[] {
  return parseStack(stack)
    .filter(({ file }) => !NOT_THE_USERS.test(file))
    .map(({ file, line, column }) => ({
      file: file.replace(/\?.*/, "").replace(/^.*[/\\](?=node_modules\/)|^.*[/\\]/, ""),
      line,
      column,
    }));
}

export function formatFrame({ file, line, column }: StackFrame): string {
  return `${file}:${line}:${column}`;
}

export function describeThrown(thrown: unknown, locate: (stack: string) => StackFrame[]): ThrownError {
  const isError = thrown instanceof Error;
  return {
    name: isError ? String(thrown.name) : "Error",
    message: messageOf(thrown),
    stack: isError && typeof thrown.stack === "string" ? locate(thrown.stack) : [],
  };
}

/** Says where the simulation's code threw. sim-core's refusals of a simulation already speak for themselves. */
export function simulationError(
  thrown: unknown,
  when: string,
  locate: (stack: string) => StackFrame[],
  tick?: number,
): RetickError {
  const { name, message, stack } = describeThrown(thrown, locate);
  if (isRetickError(thrown) && thrown.code !== "bad-input") return thrown;
  const site = stack.length > 0 ? ` (${formatFrame(stack[0])})` : "";
  const advice = pageAdviceOn({ name, message, stack });
  const text = `The simulation threw ${when}: ${name}: ${message}${site}${advice && `. ${advice}`}`;
  return new RetickError("simulation-threw", text, {
    tick,
    cause: thrown,
    remedyCode: isRetickError(thrown) ? thrown.remedyCode : undefined,
  });
}
