// Finds the recordings that appear in an opened folder. The page asks a few times a second, since notifications of
// file changes do not cross network drives and containers, which is where a server's recordings often are.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Replay } from "retick";
import { withFile } from "../toolchain/node/file-errors.ts";
import { openFileSource } from "../toolchain/node/file-source.ts";
import { findReplayFiles } from "../toolchain/node/index.ts";
import { type MatchFolder, startsNewMatch } from "./match-folder.ts";

/** A file that cannot be opened is reported once its writer has left it alone for this long. */
const GIVE_UP_MS = 5000;

export interface NewFiles {
  /** The folder of their match. */
  folder: string;
  paths: string[];
  /** They belong to the match that was given last. */
  joinsMatch: boolean;
}

/** False for a recording that has only just begun. */
export async function holdsTick(path: string): Promise<boolean> {
  try {
    // Checked first, since opening a pipe could hold up the window for ever.
    if (!statSync(path).isFile()) return false;
    const source = openFileSource(path);
    await Replay.open(source).finally(() => source.close());
    return true;
  } catch {
    return false;
  }
}

export class FolderWatch {
  readonly #root: string;
  /** The folder of the match that is open. Undefined while there has been no replay. */
  #match: string | undefined;
  /** Whether the root has several matches, so that every new subfolder is another one. */
  #hasManyMatches: boolean;
  /** The replays of that match that have been given, and the folders of all matches so far. */
  readonly #known: Set<string>;
  /** By path: the new files that could not be opened at this size. */
  readonly #unready = new Map<string, { size: number; sinceMs: number; isReported?: boolean }>();

  constructor(root: string, { folder, paths, otherCount }: MatchFolder) {
    this.#root = root;
    this.#match = paths.length > 0 ? folder : undefined;
    this.#hasManyMatches = otherCount > 0;
    const earlier = folder === root ? [] : this.#subfolders();
    this.#known = new Set([...paths, ...earlier.filter((other) => findReplayFiles(other).length > 0)]);
  }

  /** Older matches are not looked into, so a call costs little however many there are. */
  async next(): Promise<NewFiles | undefined> {
    const [root, match] = [this.#root, this.#match];
    // The user may have cleared it out, and the game will make it again.
    if (!statSync(root, { throwIfNoEntry: false })) return undefined;
    const isFlat = match === root || (!match && this.#entries().some(({ name }) => /\.replay$/i.test(name)));
    const fresh = isFlat ? [root] : this.#subfolders().filter((folder) => !this.#known.has(folder));
    for (const folder of new Set([...(match ? [match] : []), ...fresh])) {
      const paths = await this.#newFilesIn(folder);
      if (paths.length === 0) continue;
      this.#known.add(folder);
      if (!match || folder === match)
        return { folder: (this.#match = folder), paths, joinsMatch: folder === match };
      this.#hasManyMatches ||= startsNewMatch(folder, match);
      // Otherwise the subfolders are the peers of one match, which is the whole root from now on.
      this.#match = this.#hasManyMatches ? folder : root;
      return { folder: this.#match, paths, joinsMatch: !this.#hasManyMatches };
    }
    return undefined;
  }

  #entries(): { name: string; isDirectory(): boolean }[] {
    return withFile("read", this.#root, () => readdirSync(this.#root, { withFileTypes: true }));
  }

  #subfolders(): string[] {
    return this.#entries()
      .filter((entry) => entry.isDirectory() && entry.name !== "node_modules")
      .map(({ name }) => join(this.#root, name))
      .sort();
  }

  async #newFilesIn(folder: string): Promise<string[]> {
    const paths: string[] = [];
    for (const path of findReplayFiles(folder))
      if (!this.#known.has(path) && (await this.#isDue(path))) paths.push(path);
    return paths;
  }

  /** A file that stays unreadable is due too, once, so that the page says what is wrong with it. */
  async #isDue(path: string): Promise<boolean> {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size === 0) return false;
    const tried = this.#unready.get(path);
    if (tried?.size === stats.size) {
      if (tried.isReported || Date.now() - tried.sinceMs < GIVE_UP_MS) return false;
      return (tried.isReported = true);
    }
    this.#unready.set(path, { ...tried, size: stats.size, sinceMs: Date.now() });
    if (!(await holdsTick(path))) return false;
    this.#unready.delete(path);
    this.#known.add(path);
    return true;
  }
}
