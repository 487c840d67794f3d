import { onTestFinished, vi } from "vitest";
import type { BuiltSimulation, Host, OpenResult } from "../../host/host.ts";
import { FailureError } from "../../protocol/failure.ts";
import { packDrawing } from "../../protocol/packed-drawing.ts";
import type { CallOptions, Method, ReplaySource, WorkerClient, WorkerOptions } from "../environment.ts";
import { Session } from "../session.ts";

/** Answers one method. `names` are those of the files that the worker may read. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each method has arguments of its own
export type Handler = (args: any, context: CallOptions<any> & { names: string[] }) => unknown;

const NO_ROWS = { total: 0, start: 0, rows: [] };
const NO_SOURCE = { stack: [], files: [] };
const encode = (text: string) => new TextEncoder().encode(text);
const nameOf = async ({ read, ref }: ReplaySource) => new TextDecoder().decode(await read(0, ref.size));

export const infoOf = (name: string, more: object = {}) => ({
  ...{ name: "game", identity: name, seed: "1", engine: "test", tickRate: 60, keyframeTicks: [0] },
  ...{ firstTick: 0, lastTick: 100, hasCode: true, complete: true, ...more },
});

export const groupingOf = (names: string[], more: object = {}) => ({
  runs: names.map((name) => ({
    name,
    firstTick: 0,
    lastTick: 100,
    divergentRanges: [],
    comparedTickCount: 100,
  })),
  ...{
    hashesAgree: true,
    splits: [],
    valuePairs: [],
    lenders: [],
    summary: "They agree.",
    caveats: [],
    ...more,
  },
});

export const viewOf = ({ tick, skipFrame, withSnapshot }: Record<string, unknown>) => ({
  frame: skipFrame
    ? undefined
    : {
        tick,
        status: "verified",
        notices: [],
        picture: packDrawing({ shapes: [] }),
        snapshot: withSnapshot ? { tick } : undefined,
      },
  tree: NO_ROWS,
  watches: [],
});

/** Lets promises and the timers of the next `ms` milliseconds run. */
export const settle = (ms = 10) => vi.advanceTimersByTimeAsync(ms);

/** A session whose host and workers are in memory, on fake timers. A replay's bytes are its own name. */
export class TestSession {
  readonly session: Session;
  readonly calls: { method: Method; args: Parameters<Handler>[0]; names: string[] }[] = [];
  readonly liveWorkers = new Set<WorkerClient>();
  readonly workerOptions = new Map<WorkerClient, WorkerOptions>();
  readonly openFiles = new Set<string>();
  readonly savedFiles = new Map<string, Uint8Array>();
  readonly settings = new Map<string, unknown>();
  readonly host: Host;
  #onBuild: ((built: BuiltSimulation) => void) | undefined;

  readonly handlers: Partial<Record<Method, Handler>> = {
    describe: (_, { names }) => infoOf(names[0]),
    view: viewOf,
    firstExpanded: () => [],
    imageFiles: () => [],
    shownSnapshot: () => ({ tick: this.session.playback.tick, status: "verified", snapshot: {} }),
    diffView: () => ({ page: NO_ROWS, differing: ["hp"] }),
    verify: () => ({ verifiedTickCount: 100, brokenInvariants: [], notices: [] }),
    compare: () => ({ verdict: "same", ranges: [], comparedTickCount: 100, notices: [] }),
    explain: (_, { names }) => ({ label: names.join(" "), sentences: [], fields: [], source: NO_SOURCE }),
    groupMatch: ({ runs }) => groupingOf(runs.map(({ name }: { name: string }) => name)),
    blame: ({ path }) => ({ label: path, sentences: [], fields: [], source: NO_SOURCE }),
    branch: () => encode("branch"),
    record: () => ({ bytes: encode("recording") }),
    rerun: ({ built }) => ({ bytes: encode(built.code) }),
  };

  constructor() {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const host: Partial<Host> = {
      read: async (fileId) => encode(fileId),
      close: (fileId) => void this.openFiles.delete(fileId),
      chooseSaveTarget: async ({ suggestedName: name }) => ({
        name,
        write: async (bytes) => void this.savedFiles.set(name, bytes),
      }),
      watchSimulation: async (listener) => {
        this.#onBuild = listener;
        return () => (this.#onBuild = undefined);
      },
      loadSetting: async (key) => this.settings.get(key),
      saveSetting: async (key, value) => void this.settings.set(key, JSON.parse(JSON.stringify(value))),
      fileStatuses: async (fileIds) => fileIds.map(() => null),
      copyText: async () => undefined,
    };
    this.host = host as Host;
    this.session = new Session({
      host: this.host,
      startWorker: (sources, options) => {
        const worker = this.#startWorker(sources);
        this.workerOptions.set(worker, options);
        return worker;
      },
      requestFrame(callback) {
        const timer = setTimeout(() => callback(Date.now()), 16);
        return () => clearTimeout(timer);
      },
      decodeImage: async ({ length }) => ({ width: length, height: 1 }) as ImageBitmap,
      paintStill: ({ rendering, picture }) =>
        `bitmap ${rendering?.bitmap.width}, ${picture.shapes.length} shapes`,
      coreCount: 2,
      systemTheme: "dark",
    });
  }

  get shownNames() {
    return this.session.runs.shown.map((run) => run.name);
  }

  get openNames() {
    return this.session.runs.state.all.map((run) => run.name);
  }

  get toasts() {
    return this.session.toasts.state.toasts.map((toast) => toast.text);
  }

  get isWatching() {
    return this.#onBuild !== undefined;
  }

  run(name: string) {
    return this.session.runs.state.all.find((run) => run.name === name)!;
  }

  callsOf(method: Method) {
    return this.calls.filter((call) => call.method === method);
  }

  files(...names: string[]): OpenResult[] {
    for (const name of names) this.openFiles.add(name);
    return names.map((name) => ({ file: { id: name, name, size: name.length } }));
  }

  async open(names: string[], options?: { beside?: boolean; tick?: number }) {
    void this.session.runs.open(this.files(...names), options);
    await settle();
  }

  /** Saves the watched simulation file. The run that is made from it has `code` as its identity. */
  async saveSimulation(content: { code: string } | { error: string }) {
    this.#onBuild?.({ path: "/game.ts", name: "game.ts", sourceMap: "", hash: "", assets: {}, ...content });
    await settle();
  }

  /** From now on, each call of the method waits for the function that this gives. */
  hold(method: Method): () => Promise<unknown> {
    const handler = this.handlers[method];
    const waiting: (() => void)[] = [];
    this.handlers[method] = async (...args) => {
      await new Promise<void>((resolve) => waiting.push(resolve));
      return handler?.(...args);
    };
    return () => {
      for (const release of waiting.splice(0)) release();
      return settle();
    };
  }

  #startWorker(sources: readonly ReplaySource[]): WorkerClient {
    let reject: (error: Error) => void;
    const ended = new Promise<never>((_, rejectEnded) => (reject = rejectEnded));
    ended.catch(() => undefined);
    const answer = async (method: Method, args: Parameters<Handler>[0], options?: CallOptions<never>) => {
      const asked = sources.filter(({ ref }) => !args?.replay || ref.sourceId === args.replay.sourceId);
      const names = await Promise.all(asked.map(nameOf));
      this.calls.push({ method, args, names });
      return this.handlers[method]?.(args, { ...options, names });
    };
    const worker: WorkerClient = {
      call: (method, args, options) => Promise.race([ended, answer(method, args, options)]) as never,
      backOff: () => undefined,
      end: () => {
        this.liveWorkers.delete(worker);
        reject(new FailureError({ code: "cancelled", message: "Cancelled." }));
      },
    };
    this.liveWorkers.add(worker);
    return worker;
  }
}
