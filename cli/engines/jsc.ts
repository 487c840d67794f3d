import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { RetickError } from "retick";
import { JSC_MESSAGE_MARK, JSC_TASK_FILE } from "../guest/jsc-bridge.ts";
import { GUEST_SCRIPT_PATH } from "./guest-script.ts";
import { neverSettledError, settleBy } from "./settle.ts";
import type { Send, Task, TaskMessage } from "./task.ts";
import { pack, unpack } from "./transport.ts";

const MACOS_JSC = "/System/Library/Frameworks/JavaScriptCore.framework/Versions/Current/Helpers/jsc";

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

/** Runs a task in the shell of Safari's engine, which can read and write files: for trusted code only. */
export async function runOnJsc(task: Task, send: Send): Promise<unknown> {
  const replayPaths = task.replayPaths.map((path) => realpathSync(path));
  const simulationFile = task.simulationFile && realpathSync(task.simulationFile);
  const folder = mkdtempSync(join(tmpdir(), "retick-jsc-"));
  writeFileSync(join(folder, JSC_TASK_FILE), pack({ ...task, replayPaths, simulationFile }));
  const command = process.env.RETICK_JSC || (process.platform === "darwin" ? MACOS_JSC : "jsc");
  const child = spawn(command, [GUEST_SCRIPT_PATH], { cwd: folder, stdio: ["ignore", "pipe", "pipe"] });
  try {
    return await new Promise((resolve, reject) => {
      const receive = settleBy(resolve, reject, send);
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => receive(messageOfLine(line)));
      }
      child.on("error", () => reject(missingJscError()));
      child.on("close", (exitCode, signal) =>
        reject(
          exitCode === 0
            ? neverSettledError()
            : new RetickError(
                "simulation-threw",
                `jsc ended early, with ${signal ?? `exit code ${exitCode}`}.`,
              ),
        ),
      );
    });
  } finally {
    child.kill();
    rmSync(folder, { recursive: true, force: true });
  }
}
