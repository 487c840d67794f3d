import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { userFolder } from "./user-folder.ts";

export function hashOfCode(code: string): string {
  return createHash("sha256").update(code).digest("hex");
}

/** One empty file a hash, so that processes which build at the same time cannot lose each other's entries. */
function storeFolder(): string {
  return join(userFolder(), "trusted");
}

/** Notes that this user built the code, which lets the command line run it outside the sandbox. */
export function trustCode(code: string): void {
  try {
    mkdirSync(storeFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(join(storeFolder(), hashOfCode(code)), "");
  } catch {
    // A read-only home must not fail a build: the code then runs in the sandbox, with a notice.
  }
}

/** Goes by the code itself: the hash that a replay claims for its code proves nothing. */
export function isTrustedCode(code: string): boolean {
  return existsSync(join(storeFolder(), hashOfCode(code)));
}
