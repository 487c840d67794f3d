import { join } from "node:path";
import type { Replay } from "retick";
import { hashOfCode, isTrustedCode, packageRoot } from "../../toolchain/bundle/index.ts";
import { findReplayFiles, openReplayFile } from "../../toolchain/node/index.ts";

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
  for (const path of findReplayFiles(join(packageRoot(), "replays"))) {
    // A sample that is missing or damaged only means that its code goes to the sandbox.
    const hash = await hashOfSample(path).catch(() => undefined);
    if (hash) hashes.add(hash);
  }
  return hashes;
}

/** Whether a replay holds no code, code that this user built, or the code of a shipped sample. */
export async function isTrustedReplay(replay: Replay): Promise<boolean> {
  const bundle = await replay.code();
  if (!bundle || isTrustedCode(bundle.code)) return true;
  sampleHashes ??= hashSamples();
  return (await sampleHashes).has(hashOfCode(bundle.code));
}
