import { readFileSync } from "node:fs";
import { isRetickError, RetickError, stringifyJson, Replay, type SimulationBundle } from "retick";
import { bundleSimulation } from "../../toolchain/bundle/index.ts";
import { withFile } from "../../toolchain/node/file-errors.ts";
import { openReplayFile, type BuildsOption, type ReplayFile } from "../../toolchain/node/index.ts";
import { shareFile } from "../../toolchain/node/file-source.ts";
import {
  assertNotInput,
  beginFile,
  needsPartialFile,
  outputAt,
  writeFileSafely,
  type Output,
  type PendingFile,
} from "../../toolchain/node/safe-write.ts";
import { isTrustedReplay } from "../engines/trust.ts";
import { JobRunner, type JobRunnerSetup } from "./job-runner.ts";
import { adviceOnScript } from "./remedies.ts";
import { cleanUpOnEnding } from "./signals.ts";
import { escapeControls, notice, oneLine, writeOut } from "./terminal.ts";

export interface SharedOptions {
  json?: boolean;
  output?: string;
  sim?: string;
  builds?: string[];
  ownPackage?: string[];
  trust?: boolean;
  timeLimit?: number;
}

export interface Report {
  /** Shown with `--json`: JSON data, so pass a state's values through `toJson`. Leave it out where `text` is JSON already. */
  json?: unknown;
  text: string;
}

/** One call of a command. All its files go through here, so that no output can replace an input. */
export class Invocation<Options = unknown> {
  readonly options: Options & SharedOptions;
  readonly #writesReplay: boolean;
  readonly #takesSim: boolean;
  /** Noted at the start, so that a file which another command writes there meanwhile is not replaced. */
  readonly #output: Output | undefined;
  readonly #inputPaths = new Set<string>();
  readonly #openedFiles = new Map<string, ReplayFile>();
  readonly #bundles = new Map<string, Promise<SimulationBundle>>();

  constructor(options: Options & SharedOptions, { writesReplay = false, takesSim = false }) {
    this.options = options;
    this.#writesReplay = writesReplay;
    this.#takesSim = takesSim;
    this.#output = options.output === undefined ? undefined : outputAt(options.output);
  }

  noteInput(path: string): string {
    if (this.#inputPaths.has(path)) return path;
    this.#inputPaths.add(path);
    if (this.options.output !== undefined) assertNotInput(this.options.output, [path]);
    return path;
  }

  readBytes(path: string): Uint8Array {
    return new Uint8Array(withFile("read", path, () => readFileSync(this.noteInput(path))));
  }

  /** Reads the values of `--asset`. */
  readAssets(specs: readonly string[] = []): Record<string, Uint8Array> {
    return Object.fromEntries(
      specs.map((spec) => {
        const [, name, path] = /^([^=]+)=(.+)$/s.exec(spec) ?? [spec, spec.split(/[\\/]/).at(-1)!, spec];
        return [name, this.readBytes(path)];
      }),
    );
  }

  bundle(file: string): Promise<SimulationBundle> {
    const bundle =
      this.#bundles.get(file) ??
      bundleSimulation(file).then(({ inputFiles, ...code }) => {
        for (const path of inputFiles) this.noteInput(path);
        return code;
      });
    this.#bundles.set(file, bundle);
    return bundle;
  }

  /** Opens a replay for its data. */
  async openFile(path: string, options: { scan?: boolean } & BuildsOption = {}): Promise<ReplayFile> {
    const { builds, sim } = this.options;
    const file = await openReplayFile(this.noteInput(path), { builds, ...options }).catch(
      (error: unknown) => {
        const advice = this.#takesSim && sim === undefined && adviceOnScript(path);
        if (!advice || !isRetickError(error, "not-a-replay")) throw error;
        throw new RetickError(error.code, `${path} is not a Retick replay. ${advice}`);
      },
    );
    if (file.buildFile !== undefined) this.noteInput(file.buildFile);
    return file;
  }

  /** As `openFile`, and says so if a part of the replay is lost. */
  async openReplay(path: string, options: { scan?: boolean } & BuildsOption = {}): Promise<ReplayFile> {
    const file = await this.openFile(path, options);
    if (file.replay.damage) notice(oneLine(`${path}: ${file.replay.damage}`));
    return file;
  }

  /** Opens replays to run jobs on, with the code of `--sim` or else their own. */
  async openReplays(paths: readonly string[]): Promise<JobRunner> {
    const files: ReplayFile[] = [];
    for (const path of paths) files.push(await this.openReplay(path));
    files.forEach((file, at) => this.#openedFiles.set(paths[at], file));
    return this.runnerFor(paths, files);
  }

  async runnerFor(paths: readonly string[], files: readonly ReplayFile[]): Promise<JobRunner> {
    const { sim } = this.options;
    const replays = files.map(({ replay }) => replay);
    const replayFiles = files.map(({ source }) => shareFile(source));
    const simulation = sim === undefined ? undefined : { file: sim, code: await this.bundle(sim) };
    const isTrusted = simulation !== undefined || (await this.trustsCodeOf(replays));
    const builds = await Promise.all(
      files.map(({ buildFile, replay }) => (buildFile ? replay.code() : undefined)),
    );
    const heldBuilds = replays.filter(({ hasCode }) => hasCode).map(({ header }) => header.codeHash);
    const missingBuilds = files.flatMap(({ replay, missingBuild }) =>
      simulation || heldBuilds.includes(replay.header.codeHash) ? [] : (missingBuild ?? []),
    );
    return this.#runner({
      replayPaths: paths,
      replayFiles,
      replays,
      builds,
      missingBuilds,
      simulation,
      isTrusted,
    });
  }

  /** Whether the replays' own code may run on V8. `--sim` runs on V8, but does not make their own code trusted. */
  async trustsCodeOf(replays: readonly Replay[]): Promise<boolean> {
    const { trust, builds } = this.options;
    return (
      trust === true ||
      (await Promise.all(replays.map((replay) => isTrustedReplay(replay, builds)))).every(Boolean)
    );
  }

  /** Bundles a simulation file to run jobs on. */
  async openSimulation(file: string): Promise<JobRunner> {
    const simulation = { file, code: await this.bundle(file) };
    return this.#runner({ replayPaths: [], replayFiles: [], replays: [], simulation, isTrusted: true });
  }

  /** The code that finds a damaged chunk does not know the file's name, which the user needs if there are several. */
  async nameDamagedFile(error: unknown): Promise<unknown> {
    if (!isRetickError(error, "damaged") || this.#openedFiles.size < 2) return error;
    const damagedPaths: string[] = [];
    for (const [path, { source }] of this.#openedFiles) {
      const scanned = await Replay.open(source, { scan: true }).catch(() => undefined);
      if (!scanned || scanned.corrupt) damagedPaths.push(path);
    }
    if (damagedPaths.length === 0) return error;
    return new RetickError("damaged", `${oneLine(damagedPaths.join(" and "))}: ${error.message}`);
  }

  writeFile(path: string, data: string | Uint8Array): void {
    // This only holds signals back until the file is whole.
    const release = cleanUpOnEnding();
    try {
      writeFileSafely(this.#outputAt(path), data, this.#inputPaths);
    } finally {
      void release();
    }
  }

  /**
   * Streams into a file, which replaces an older one only once `fill` has ended without an error. `fill` passes
   * its options to the job: while there is a `.partial` file, this thread must stay free to remove it on Ctrl+C.
   */
  async streamFile<Result>(
    path: string,
    fill: (options: {
      write(bytes: Uint8Array): void;
      inThread: boolean;
      spareOlderFile(): string;
    }) => Promise<Result>,
  ): Promise<Result> {
    assertNotInput(path, this.#inputPaths);
    const output = this.#outputAt(path);
    const inThread = needsPartialFile(output);
    let file: PendingFile | undefined;
    const discard = (): void => file?.discard();
    const release = inThread ? cleanUpOnEnding(discard) : undefined;
    process.once("exit", discard);
    try {
      file = beginFile(output);
      const result = await fill({
        write: file.write,
        inThread,
        spareOlderFile: file.spareOlderFile ?? (() => path),
      });
      assertNotInput(path, this.#inputPaths);
      file.commit();
      return result;
    } finally {
      discard();
      await release?.();
    }
  }

  /** Gives the result, to `-o` or to standard output. */
  report({ json, text }: Report): void {
    const body = this.options.json && json !== undefined ? stringifyJson(json, 2) : text;
    const ended = body === "" || body.endsWith("\n") ? body : `${body}\n`;
    if (this.#writesReplay || this.options.output === undefined) writeOut(ended);
    else this.writeFile(this.options.output, escapeControls(ended));
  }

  #outputAt(path: string): Output {
    return path === this.#output?.path ? this.#output : outputAt(path);
  }

  #runner(setup: Omit<JobRunnerSetup, "noteInput" | "timeLimitSeconds">): JobRunner {
    const noteInput = (path: string): string => this.noteInput(path);
    const { timeLimit, ownPackage } = this.options;
    return new JobRunner({ ...setup, timeLimitSeconds: timeLimit, ownPackages: ownPackage, noteInput });
  }
}
