import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isRetickError, Replay, RetickError, verifyReplay, type CodeSource } from "retick";
import type { Simulation, SimulationBundle } from "retick";
import { bundleSimulation, findBuild, isOwnBuild } from "../bundle/index.ts";
import { withFile } from "./file-errors.ts";
import { openFileSource, type FileSource } from "./file-source.ts";

export interface ReplayFile {
  replay: Replay;
  source: FileSource;
  close(): void;
  /** The file that the replay's code comes from, if the replay itself holds only its build's hash. */
  buildFile?: string;
  /** Names the hash and where it was looked for, if such a build was not found. */
  missingBuild?: string;
}

export interface BuildsOption {
  /** The only folders in which to look for a build. With an empty list, none is looked for. */
  builds?: string | readonly string[];
}

function withBuild(
  replay: Replay,
  path: string,
  { builds }: BuildsOption,
): Omit<ReplayFile, "source" | "close"> {
  const { codeHash } = replay.header;
  const folders = builds === undefined ? undefined : [builds].flat();
  if (replay.hasCode || codeHash === undefined || folders?.length === 0) return { replay };
  const found = findBuild(codeHash, folders, path);
  return found.bundle
    ? { replay: replay.withCode(found.bundle), buildFile: found.file }
    : { replay, missingBuild: found.fault };
}

/**
 * Opens a replay without running its code. It reads on demand, so the file stays open until `close`.
 * A replay with external code reads as if it held its build, where that is found.
 */
export async function openReplayFile(
  path: string,
  options: { scan?: boolean } & BuildsOption = {},
): Promise<ReplayFile> {
  const source = openFileSource(path);
  try {
    return { ...withBuild(await Replay.open(source, options), path, options), source, close: source.close };
  } catch (error) {
    source.close();
    if (!isRetickError(error)) throw error;
    throw new RetickError(error.code, `${path}: ${error.message}`, { remedyCode: error.remedyCode });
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

function ownBuildOf(path: string, { header }: Replay, { builds }: BuildsOption): SimulationBundle {
  if (header.codeHash === undefined)
    throw new RetickError(
      "no-code",
      `${path} does not name the build that recorded it. Pass the simulation.`,
    );
  const found = findBuild(header.codeHash, builds === undefined ? undefined : [builds].flat(), path);
  if (!found.bundle)
    throw new RetickError(
      "no-code",
      `${path}: ${found.fault} Pass its folder as \`builds\`, or pass the simulation.`,
    );
  if (builds !== undefined || isOwnBuild(found.bundle.code)) return found.bundle;
  throw new RetickError(
    "no-code",
    `${found.file} was not built by you. If you trust it, pass its folder as \`builds\`.`,
  );
}

type GivenCode = string | Simulation | SimulationBundle | CodeSource;

const isCode = (given: GivenCode | BuildsOption): given is GivenCode =>
  typeof given === "string" || ["step", "code", "load"].some((key) => key in given);

/**
 * Re-simulates a replay on the given code, or on the simulation file of that path, and checks every hash.
 * The code inside the replay is never run.
 */
export function verifyReplayFile(
  path: string,
  simulation: string | Simulation | SimulationBundle | CodeSource,
): ReturnType<typeof verifyReplay>;
/** Verifies a replay on its external build: one in the folders `builds`, or else one that this user made. */
export function verifyReplayFile(path: string, options?: BuildsOption): ReturnType<typeof verifyReplay>;
export async function verifyReplayFile(
  path: string,
  given: GivenCode | BuildsOption = {},
): ReturnType<typeof verifyReplay> {
  const chosen = typeof given === "string" ? await bundleSimulation(given) : given;
  const { replay, close } = await openReplayFile(path, { scan: true, builds: [] });
  try {
    assertNotCorrupt(path, replay);
    return await verifyReplay(replay, { code: isCode(chosen) ? chosen : ownBuildOf(path, replay, chosen) });
  } finally {
    close();
  }
}
