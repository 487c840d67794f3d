import { spawn, type ChildProcessByStdio } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { RetickError } from "retick";
import { findJsc } from "../../host/desktop/machine.mjs";
import { borrowFile } from "../../toolchain/node/file-source.ts";
import { JSC_MESSAGE_MARK, JSC_TASK_FILE, jscReplayFile } from "../guest/jsc-bridge.ts";
import { cleanUpOnEnding } from "../program/signals.ts";
import { GUEST_SCRIPT_PATH } from "./guest-script.ts";
import { neverSettledError, settleBy } from "./settle.ts";
import type { Send, Task, TaskMessage } from "./task.ts";
import { pack, unpack } from "./transport.ts";

function missingJscError(): RetickError {
  return new RetickError(
    "bad-input",
    "JavaScriptCore's `jsc` was not found. Install it (on Debian, libjavascriptcoregtk-4.0-bin), " +
      "or set RETICK_JSC to its path.",
  );
}

function messageOfLine(line: string): TaskMessage {
  if (!line.startsWith(JSC_MESSAGE_MARK)) return { kind: "print", text: `${line}\n` };
  return unpack(new Uint8Array(Buffer.from(line.slice(JSC_MESSAGE_MARK.length), "base64")));
}

function startJsc(task: Task, folder: string): ChildProcessByStdio<null, Readable, Readable> {
  const simulationFile = task.simulationFile && realpathSync(task.simulationFile);
  writeFileSync(join(folder, JSC_TASK_FILE), pack({ ...task, replayFiles: [], simulationFile }));
  task.replayFiles
    .map(borrowFile)
    .forEach(({ size, read }, index) => writeFileSync(join(folder, jscReplayFile(index)), read(0, size)));
  return spawn(findJsc() ?? "jsc", [GUEST_SCRIPT_PATH], { cwd: folder, stdio: ["ignore", "pipe", "pipe"] });
}

function earlyEndError(exitCode: number | null, signal: string | null): RetickError {
  if (exitCode === 0) return neverSettledError();
  return new RetickError(
    "simulation-threw",
    `jsc exited before it finished, with ${signal ?? `exit code ${exitCode}`}.`,
  );
}

/** Runs a task in the shell of Safari's engine, which can read and write files: for trusted code only. */
export async function runOnJsc(task: Task, send: Send): Promise<unknown> {
  const folder = mkdtempSync(join(tmpdir(), "retick-jsc-"));
  let child: ReturnType<typeof startJsc> | undefined;
  const cleanUp = (): void => {
    child?.kill();
    rmSync(folder, { recursive: true, force: true });
  };
  const release = cleanUpOnEnding(cleanUp);
  try {
    return await new Promise((resolve, reject) => {
      child = startJsc(task, folder);
      const receive = settleBy(resolve, reject, send);
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => receive(messageOfLine(line)));
      }
      child.on("error", () => reject(missingJscError()));
      child.on("close", (exitCode, signal) => reject(earlyEndError(exitCode, signal)));
    });
  } finally {
    cleanUp();
    await release();
  }
}
