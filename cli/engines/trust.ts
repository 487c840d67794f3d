import { dirname, join } from "node:path";
import type { Replay } from "retick";
import { hashOfCode, isOwnBuild, packageRoot } from "../../toolchain/bundle/index.ts";
import { trustStoreFault } from "../../toolchain/bundle/trust-store.ts";
import { findReplayFiles, openReplayFile } from "../../toolchain/node/index.ts";
import { notice, oneLine } from "../program/terminal.ts";

let sampleHashes: Promise<Set<string>> | undefined;

async function hashOfSample(path: string): Promise<string | undefined> {
  const { replay, close } = await openReplayFile(path);
  try {
    const bundle = await replay.code();
    return bundle && hashOfCode(bundle.code);
  } finally {
    close();
  }
}

async function hashSamples(): Promise<Set<string>> {
  const hashes = new Set<string>();
  const folder = join(packageRoot(), "replays");
  // A folder in there is no sample: a collector may have written it, with a stranger's code.
  for (const path of findReplayFiles(folder).filter((path) => dirname(path) === folder)) {
    // A sample that is missing or damaged only means that its code goes to the sandbox.
    const hash = await hashOfSample(path).catch(() => undefined);
    if (hash) hashes.add(hash);
  }
  return hashes;
}

/** Whether a replay holds no code, one of this user's builds, or the code of a shipped sample. */
export async function isTrustedReplay(replay: Replay, buildsFolders?: readonly string[]): Promise<boolean> {
  const bundle = await replay.code();
  if (!bundle || isOwnBuild(bundle.code, buildsFolders)) return true;
  sampleHashes ??= hashSamples();
  return (await sampleHashes).has(hashOfCode(bundle.code));
}

/** Says so if the code that this user builds cannot be noted, since their own replays then count as a stranger's. */
export function noticeUnwritableTrustStore(): void {
  const fault = trustStoreFault();
  if (fault === undefined) return;
  notice(
    `Retick cannot remember the code that you build, so your own replays run in the sandbox too: ${oneLine(fault)}. ` +
      "Set RETICK_HOME to a folder that you can write to and build again, or pass --trust.",
  );
}
