// Runs the game's own drawing code on the states of a replay. `render` is set up in the module instance that simulates,
// so that it sees the live state, its real classes and the modules' variables. That instance belongs to an engine of
// its own, so nothing that happens here can reach the states that are inspected and compared.
//
// Most renderers only read, and where snapshots restore the game, going back rewinds nothing of theirs. They run on the
// plain code. In all other cases the code is rewritten for checkpoints, and each call runs under a `HeapOverlay`.
import { RetickError } from "../../errors.ts";
import { exposedCodeOf, heapOf } from "../../instrument/exposed-code.ts";
import { HeapOverlay } from "../../instrument/heap/overlay.ts";
import { type RunConditions, setupContext } from "../../simulation/context.ts";
import { SceneRecorder } from "../../simulation/drawing.ts";
import type { SimulationInstance } from "../../simulation/instance.ts";
import { Machine } from "../../simulation/machine.ts";
import { PAGE_GLOBAL } from "../../simulation/page-globals.ts";
import type { RenderContext, RenderFrame, RenderFrameContext } from "../../simulation/render.ts";
import type { Drawing } from "../../simulation/scene.ts";
import { encodeInert } from "../../simulation/snapshot.ts";
import { describeThrown, formatFrame } from "../../simulation/stack.ts";
import { ReplayEngine } from "../engine/engine.ts";
import type { Frame } from "../engine/frame.ts";
import type { Replay } from "../reading/replay.ts";
import type { WorkOptions } from "../work.ts";

/** What the host gives to one set-up of `render`. */
export type Surface = Pick<RenderContext, "canvas" | "image" | "images">;

export interface RunRendererOptions {
  /** Its `draw` and `render` take the place of the simulation's. */
  view?: SimulationInstance;
  /** Calls the simulation's own `draw` too. A view's is always called. */
  draws?: boolean;
  /** Without it, no `render` is called. */
  newSurface?: () => Surface;
  /** Is told before each frame is painted on the latest surface. */
  onFrame?(): void;
  /** Is told when drawing code is entered and left, so that a host can tell its hang from the simulation's. */
  onDrawing?(isDrawing: boolean): void;
}

export interface Rendered {
  frame: Frame;
  /** Holds the picture of this state until the next call. */
  canvas?: Surface["canvas"];
  /** The part of the world that the canvas shows, if `render` has said so. */
  view?: Drawing["view"];
  drawing?: Drawing;
  /** Why there is no picture or no drawing. */
  fault?: string;
}

interface SetUp {
  owner: SimulationInstance;
  surface: Surface;
  paint: Promise<RenderFrame>;
}

const NOT_REPRODUCED = "The code does not reproduce this tick, so there is no picture of it.";
const NO_PAGE =
  "Drawing code runs without a page. Use the `canvas` and `image` that are passed to `render`, and `new OffscreenCanvas` for a second canvas.";

function describeFault(opening: string, thrown: unknown, owner: SimulationInstance): string {
  const { name, message, stack } = describeThrown(thrown, owner.locate);
  const site = stack.find(({ file }) => !file.includes("node_modules/")) ?? stack.at(0);
  const advice = name === "ReferenceError" && PAGE_GLOBAL.test(message) ? `\n${NO_PAGE}` : "";
  return `${opening}: ${message}${site ? ` (${formatFrame(site)})` : ""}${advice}`;
}

export class RunRenderer {
  private engine: ReplayEngine;
  private readonly options: RunRendererOptions;
  private readonly overlays = new WeakMap<SimulationInstance, HeapOverlay>();
  private isRewritten = false;
  private needsRewrite = false;
  private lastInstance: SimulationInstance | undefined;
  private setUp: SetUp | undefined;

  constructor(replay: Replay, options: RunRendererOptions) {
    this.engine = new ReplayEngine(replay, { goesBack: true });
    this.options = options;
  }

  /** Without code it gives the last state in the file up to that tick. Calls must not overlap. */
  async renderAt(tick: number, work: WorkOptions = {}): Promise<Rendered> {
    const { frame, machine } = await this.reach(this.engine.nearestTick(tick), work);
    if (frame.status === "mismatch") return { frame, fault: NOT_REPRODUCED };
    if (machine) return this.renderLive(frame, machine);
    const { view } = this.options;
    if (view) return this.paint(frame, await this.machineOfView(view, frame));
    return { frame, fault: this.engine.lastMachine?.simulation.render ? NOT_REPRODUCED : undefined };
  }

  /** Sets `render` up again for the next tick, so that its picture cannot depend on earlier ones. */
  forgetSetUp(): void {
    this.setUp = undefined;
  }

  private async reach(tick: number, work: WorkOptions): ReturnType<ReplayEngine["frameAt"]> {
    const { signal, onProgress } = work;
    const find = (at: number): ReturnType<ReplayEngine["frameAt"]> =>
      this.engine.frameAt(at, { signal, onProgress, live: true, keepsOnlyRestorable: true });
    if (this.isRewritten || !this.engine.canSimulate) return find(tick);
    if (!this.needsRewrite && this.engine.replay.header.snapshots) {
      const found = await find(tick);
      // The engine changes instances if something outside the state has made the run diverge.
      const isSameInstance =
        !found.machine || (this.lastInstance ?? found.machine.instance) === found.machine.instance;
      if (this.engine.restoresAnyState && isSameInstance) return found;
    }
    const code = await this.engine.code();
    this.isRewritten = true;
    if (code.bundle)
      this.engine = this.engine.variant(
        this.engine.restoresAnyState ? { code: exposedCodeOf(code) } : { exposesHeap: true },
      );
    return find(tick);
  }

  private async renderLive(frame: Frame, machine: Machine): Promise<Rendered> {
    const { instance, simulation, state, random, config } = machine;
    this.lastInstance = instance;
    const heap = heapOf(instance);
    if (heap) {
      if (!this.overlays.has(instance)) this.overlays.set(instance, new HeapOverlay(heap));
      instance.activate?.();
      const overlay = this.overlays.get(instance)!;
      return overlay.during([simulation, state, random, config], state, () => this.paint(frame, machine));
    }
    const rendered = await this.paint(frame, machine);
    if (!hasHash(machine, frame.snapshot.hash)) {
      this.engine.discardState();
      this.needsRewrite = true;
    }
    return rendered;
  }

  /** Holds a copy of a recorded state, with those classes that the view knows. */
  private async machineOfView(view: SimulationInstance, { tick, snapshot }: Frame): Promise<Machine> {
    const machine = new Machine(view, await this.conditions());
    return Object.assign(machine, { tick, state: machine.codec.decode(snapshot.shown) });
  }

  private async conditions(): Promise<RunConditions> {
    const { replay } = this.engine;
    const assets = await replay.assets();
    return {
      seed: replay.header.seed,
      config: encodeInert(replay.header.config),
      asset: (name) => assets.get(name),
    };
  }

  private async paint(frame: Frame, machine: Machine): Promise<Rendered> {
    const { view, draws, newSurface, onDrawing } = this.options;
    const own = machine.instance;
    const drawer = view?.simulation.draw ? view : draws && own.simulation.draw ? own : undefined;
    const renderer = [view, own].find((code) => newSurface && code?.simulation.render);
    const conditions = await this.conditions();
    onDrawing?.(true);
    const drawn = drawer && draw(drawer, machine);
    const rendered = renderer && (await this.render(renderer, machine, conditions));
    onDrawing?.(false);
    own.activate?.();
    return { frame, ...drawn, ...rendered };
  }

  private async render(
    owner: SimulationInstance,
    machine: Machine,
    conditions: RunConditions,
  ): Promise<Omit<Rendered, "frame">> {
    const { state, tick } = machine;
    if (this.setUp?.owner !== owner) {
      const surface = this.options.newSurface!();
      const { seed, config, asset, assetText } = setupContext(conditions, machine.codec);
      const context = { ...surface, seed, config, asset, assetText };
      this.setUp = { owner, surface, paint: setUpRender(owner, machine, context) };
    }
    let paint: RenderFrame;
    try {
      paint = await this.setUp.paint;
    } catch (thrown) {
      return { fault: describeFault("`render` threw during its setup", thrown, owner) };
    }
    this.options.onFrame?.();
    try {
      const scene = new SceneRecorder();
      const view: RenderFrameContext["view"] = (...bounds) => scene.view(...bounds);
      await observe(owner, machine, () => paint(state, { tick, view }));
      return { canvas: this.setUp.surface.canvas, view: scene.finish(() => undefined).view };
    } catch (thrown) {
      // A frame that stops halfway leaves its transform and clip, which would shift the pictures after it.
      this.forgetSetUp();
      return { fault: describeFault(`\`render\` threw at tick ${tick}`, thrown, owner) };
    }
  }
}

/** Calls a hook of `owner`, which may be a view, on the machine's tick. */
function observe<Result>(
  owner: SimulationInstance,
  machine: Machine,
  hook: () => Result,
  tick?: number,
): Result {
  return machine.observe(() => (owner.activate?.(), hook()), tick);
}

async function setUpRender(
  owner: SimulationInstance,
  machine: Machine,
  context: RenderContext,
): Promise<RenderFrame> {
  // A random starfield must be the same whichever tick is painted first, or two equal states would differ in pixels.
  const paint = await observe(owner, machine, () => owner.simulation.render?.(context), 0);
  if (typeof paint === "function") return paint;
  throw new RetickError(
    "bad-simulation",
    "`render` must return a function that draws a state, as in `return (state) => { … }`.",
  );
}

function draw(owner: SimulationInstance, machine: Machine): Omit<Rendered, "frame"> {
  try {
    const scene = new SceneRecorder();
    observe(owner, machine, () => owner.simulation.draw?.(machine.state, scene));
    return { drawing: scene.finish(() => machine.shownData()) };
  } catch (thrown) {
    return { fault: describeFault(`\`draw\` threw at tick ${machine.tick}`, thrown, owner) };
  }
}

function hasHash(machine: Machine, hash: number): boolean {
  try {
    return machine.hash() === hash;
  } catch {
    return false;
  }
}
