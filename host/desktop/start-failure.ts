import { dirname, join } from "node:path";

export interface StartFailure {
  failure: string;
  remedy?: string;
}

const SANDBOX_FAULT = /SUID sandbox helper|No usable sandbox|Failed to move to new namespace/;

/** Why the app ended before it showed a window, from what it wrote to standard error. */
export function describeFailure(program: string, errors: string, exit: string | number | null): StartFailure {
  if (SANDBOX_FAULT.test(errors)) {
    const helper =
      /make sure that (.+) is owned by root/.exec(errors)?.[1] ?? join(dirname(program), "chrome-sandbox");
    const quoted = `'${helper.replaceAll("'", `'\\''`)}'`;
    return {
      failure: "this system restricts the user namespaces that its sandbox needs",
      remedy: `To use the desktop app, set up its sandbox helper once: sudo chown root ${quoted} && sudo chmod 4755 ${quoted}`,
    };
  }
  // After the fatal error, the other processes complain only that they have lost the first.
  const lines = errors.trim().split("\n");
  const reason = lines.find((line) => line.includes(":FATAL:")) ?? lines.at(-1)!;
  return { failure: reason.replace(/^\[[^\]]*\] /, "") || `it exited with ${exit}` };
}
