import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isRetickError, Replay, RetickError, verifyReplay, type CodeSource } from "retick";
import type { Simulation, SimulationBundle } from "retick";
import { bundleSimulation } from "../bundle/index.ts";
import { withFile } from "./file-errors.ts";
import { openFileSource, type FileSource } from "./file-source.ts";

export interface ReplayFile {
  replay: Replay;
  source: FileSource;
  close(): void;
}

/** Opens a replay without running its code. It reads on demand, so the file stays open until `close`. */
export async function openReplayFile(path: string, options: { scan?: boolean } = {}): Promise<ReplayFile> {
  const source = openFileSource(path);
  try {
    return { replay: await Replay.open(source, options), source, close: source.close };
  } catch (error) {
    source.close();
    throw isRetickError(error) ? new RetickError(error.code, `${path}: ${error.message}`) : error;
  }
}

/** The `.replay` files under a folder, in an order that is the same on every machine. A file is itself. */
export function findReplayFiles(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return withFile("read", path, () => readdirSync(path, { withFileTypes: true }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      if (entry.isDirectory())
        return entry.name === "node_modules" ? [] : findReplayFiles(join(path, entry.name));
      return /\.replay$/i.test(entry.name) ? [join(path, entry.name)] : [];
    });
}

/** A file that was merely cut off still verifies; one with a bad checksum must not pass on its first part. */
export function assertNotCorrupt(path: string, replay: Replay): void {
  if (replay.corrupt) throw new RetickError("damaged", `${path}: ${replay.damage} Get a fresh copy.`);
}

/**
 * Re-simulates a replay on the given code, or on the simulation file of that path, and checks every hash.
 * The code inside the replay is never run.
 */
export async function verifyReplayFile(
  path: string,
  simulation: string | Simulation | SimulationBundle | CodeSource,
): ReturnType<typeof verifyReplay> {
  const code = typeof simulation === "string" ? await bundleSimulation(simulation) : simulation;
  const { replay, close } = await openReplayFile(path, { scan: true });
  try {
    assertNotCorrupt(path, replay);
    return await verifyReplay(replay, { code });
  } finally {
    close();
  }
}
