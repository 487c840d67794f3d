import { dirname, join } from "node:path";
import type { Replay } from "retick";
import { hashOfCode, isOwnBuild, packageRoot } from "../../toolchain/bundle/index.ts";
import { trustStoreFault } from "../../toolchain/bundle/trust-store.ts";
import { findReplayFiles, openReplayFile } from "../../toolchain/node/index.ts";
import { notice, oneLine } from "../program/terminal.ts";

/** By the hash of the code, which the replays of a match or a suite mostly share. */
const sampleVerdicts = new Map<string, Promise<boolean>>();

async function holdsCode(path: string, hash: string): Promise<boolean> {
  const { replay, close } = await openReplayFile(path);
  try {
    // The header only saves unpacking megabytes of other code. The code itself decides.
    const bundle = replay.header.codeHash === hash ? await replay.code() : undefined;
    return bundle !== undefined && hashOfCode(bundle.code) === hash;
  } finally {
    close();
  }
}

async function isSampleCode(hash: string): Promise<boolean> {
  const folder = join(packageRoot(), "replays");
  // A folder in there is no sample: a collector may have written it, with a stranger's code.
  for (const path of findReplayFiles(folder).filter((path) => dirname(path) === folder)) {
    // A sample that is missing or damaged only means that its code goes to the sandbox.
    if (await holdsCode(path, hash).catch(() => false)) return true;
  }
  return false;
}

/** Whether a replay holds no code, one of this user's builds, or the code of a shipped sample. */
export async function isTrustedReplay(replay: Replay, buildsFolders?: readonly string[]): Promise<boolean> {
  const bundle = await replay.code();
  if (!bundle || isOwnBuild(bundle.code, buildsFolders)) return true;
  const hash = hashOfCode(bundle.code);
  if (!sampleVerdicts.has(hash)) sampleVerdicts.set(hash, isSampleCode(hash));
  return sampleVerdicts.get(hash)!;
}

/** Warns if the trust store cannot be written, since the user's own replays then count as untrusted. */
export function noticeUnwritableTrustStore(): void {
  const fault = trustStoreFault();
  if (fault === undefined) return;
  notice(
    `Retick cannot write its list of trusted code, so your own replays run in the sandbox too: ${oneLine(fault)}. ` +
      "Set RETICK_HOME to a folder that you can write to and build again, or pass --trust.",
  );
}
