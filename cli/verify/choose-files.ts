import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { counted } from "#internal";
import { RetickError } from "retick";
import { findReplayFiles } from "../../toolchain/node/index.ts";

export interface Shard {
  /** Counts from 1. */
  index: number;
  count: number;
}

export function parseShard(text: string): Shard {
  const [index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Give I/N with I from 1 to N, as in 2/4.");
}

/** Each file once, sorted, so that runners agree on the shards whatever order their shells list files in. */
export function listFiles(paths: readonly string[]): string[] {
  const files = new Map(paths.flatMap(findReplayFiles).map((file) => [resolve(file), file]));
  if (files.size > 0) return [...files.keys()].sort().map((key) => files.get(key)!);
  throw new RetickError(
    "bad-input",
    `No tick was verified: there is no .replay file in ${paths.join(", ")}.`,
  );
}

export function shardOf(files: readonly string[], { index, count }: Shard): string[] {
  if (index <= files.length) return files.filter((_, position) => position % count === index - 1);
  throw new RetickError(
    "bad-input",
    `No tick was verified: with ${counted(files.length, "replay")}, shard ${index}/${count} is empty. Use fewer shards.`,
  );
}
