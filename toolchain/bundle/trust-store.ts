import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { userFolder } from "./user-folder.ts";

export function hashOfCode(code: string): string {
  return createHash("sha256").update(code).digest("hex");
}

/** Holds an empty file for each hash, so that builds which run at once cannot lose each other's entries. */
function storeFolder(): string {
  return join(userFolder(), "trusted");
}

/** Gives the reason if it fails. A read-only home must not fail a build: the code then runs in the sandbox. */
function addEntry(name: string): string | undefined {
  try {
    mkdirSync(storeFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(join(storeFolder(), name), "");
    return undefined;
  } catch (error) {
    return `${storeFolder()} is not writable (${(error as NodeJS.ErrnoException).code})`;
  }
}

/** Notes that this user built the code, which lets the command line run it outside the sandbox. */
export function trustCode(code: string): void {
  addEntry(hashOfCode(code));
}

/** Why `trustCode` can note nothing, if so. It tries a write, since permissions do not tell of every cause. */
export function trustStoreFault(): string | undefined {
  const name = `write-test-${process.pid}`;
  const fault = addEntry(name);
  if (fault === undefined) rmSync(join(storeFolder(), name), { force: true });
  return fault;
}

/** Goes by the code itself: the hash that a replay claims for its code proves nothing. */
export function isTrustedCode(code: string): boolean {
  return existsSync(join(storeFolder(), hashOfCode(code)));
}
