// A Phaser frame updates the scenes and then renders them, and rendering changes the game too: it moves a camera that
// follows, sorts by depth, and notes the order in which the pointer meets objects. So a tick is a whole frame, with a
// renderer that only lists what each camera sees. Drawing those lists is no part of the tick. The live game does it
// with its own renderer, the app with the Canvas one, and a headless replay not at all.
import * as Phaser from "phaser";
import type { InitContext, StepContext } from "retick";
import { deliverInput, type PhaserInput } from "./input.ts";
import { type Downloads, Loading } from "./loading.ts";
import { recordPageReads } from "./page-reads.ts";
import { type Internal, withProperties, wrapMethod } from "./patch.ts";
import { notePhaserFields } from "./phaser-classes.ts";
import { doNothing } from "./stand-in/index.ts";
import { recorded, withTick } from "./tick.ts";
import { Timers } from "./timers.ts";

/** What connects a game to the page in which it is played. */
export interface LivePage {
  downloads: Downloads;
  /** Called before the game boots. */
  attach(game: Internal): void;
  warn(text: string): void;
}

export interface CameraView {
  scene: Internal;
  camera: Internal;
  children: Internal[];
}

/** The number that tells a game object from the others in the shown state. */
export const OBJECT_ID = Symbol("id");

/** The systems that Phaser has put on a scene, by their names there. */
export const SYSTEMS = Symbol("systems");

/** A replay must not send a game's requests again, and their answers came between ticks. */
const UNANSWERED = { fetch: () => new Promise(doNothing), requestAnimationFrame: () => 0 };

function configWithoutPage(config: Phaser.Types.Core.GameConfig): Phaser.Types.Core.GameConfig {
  return {
    ...config,
    type: Phaser.CANVAS,
    customEnvironment: true,
    banner: false,
    canvas: undefined,
    context: undefined,
    audio: { noAudio: config.audio?.noAudio },
  };
}

/** Takes the clock and the frames out of Phaser's hands. */
function stopLoop(loop: Internal): void {
  Object.assign(loop.raf, { start: doNothing, stop: doNothing });
  Object.assign(loop, { tick: doNothing, resetDelta: doNothing, pause: doNothing, resume: doNothing });
  wrapMethod(loop, "start", (start, args) => {
    start(...args);
    loop.startTime = loop.now;
  });
}

/** Without WebGL an object has no filter lists, and a scene that adds to them would throw. */
function allowFilters(): void {
  const { prototype } = Phaser.GameObjects.GameObject as Internal;
  wrapMethod(prototype, "enableFilters", (enable, _, { scene }) =>
    withProperties(scene.renderer, { gl: true, getMaxTextureSize: () => 4096 }, enable),
  );
}

function listForInput(camera: Internal, children: Internal[]): void {
  for (const child of children) {
    if (!child.willRender(camera)) continue;
    camera.addToRenderList(child);
    // The renderers sort particles as they draw them.
    if (child.sortCallback && child.alive) child.depthSort();
    if (child.type === "Layer") child.depthSort();
    if (Array.isArray(child.list)) listForInput(camera, child.list);
  }
}

/** The state of a Phaser simulation: a game that moves only when it is stepped. */
export class SteppedGame {
  game!: Phaser.Game;
  /** By key. It gives a scene's fields their shortest paths under `$live`, by which `why` names them. */
  scenes!: Record<string, Phaser.Scene>;
  /** What the last frame had to draw. */
  views: CameraView[] = [];
  readonly loading: Loading;
  private readonly timers = new Timers();
  private readonly page: LivePage | undefined;
  private readonly stepMs: number;
  private objectCount = 0;

  constructor(config: Phaser.Types.Core.GameConfig, tickRate: number, ctx: InitContext, page?: LivePage) {
    this.page = page;
    this.stepMs = 1000 / tickRate;
    this.loading = new Loading(page?.downloads);
    const preBoot = (game: Phaser.Game): void => {
      this.game = game;
      this.scenes = game.scene.keys;
      this.takeOver(game);
      config.callbacks?.preBoot?.(game);
    };
    this.runTick(ctx, () => {
      const { renderer } = new Phaser.Game({
        seed: [String(ctx.seed)],
        ...(page ? config : configWithoutPage(config)),
        callbacks: { ...config.callbacks, preBoot },
      }) as Internal;
      if (recorded("WebGL", () => Boolean(renderer?.gl)) && !page) allowFilters();
    });
    // It polls the page for its size, which the live game does between ticks instead.
    this.game.events.off("prestep", this.game.scale.step, this.game.scale);
  }

  step(ctx: StepContext<PhaserInput>): void {
    const game: Internal = this.game;
    if (!game.loop.game) return;
    this.runTick(ctx, () => {
      const [now, delta] = [ctx.tick * this.stepMs, this.stepMs];
      deliverInput(game, ctx.input, this.page !== undefined);
      Object.assign(game.loop, { now, time: now, delta, rawDelta: delta });
      this.timers.advanceTo(now);
      this.loading.deliver(ctx);
      if (game.pendingDestroy) {
        this.views = [];
        return game.runDestroy();
      }
      if (game.loop.running && !game.isPaused) this.runFrame(now);
      for (const scene of game.scene.scenes) this.numberObjects(scene.sys.displayList.list);
    });
  }

  /** Draws the last frame with the game's renderer. */
  paint(): void {
    const { renderer, isRunning, loop } = this.game as Internal;
    if (!renderer || !isRunning || !loop.game) return;
    renderer.preRender();
    for (const { scene, camera, children } of this.views) {
      // While the game is paused, an input handler can still stop a scene or destroy an object.
      if (!camera.scene) continue;
      const { renderList } = camera;
      camera.renderList = [];
      renderer.render(
        scene,
        children.filter((child) => child.scene),
        camera,
      );
      camera.renderList = renderList;
    }
    renderer.postRender();
  }

  private runTick(ctx: InitContext, work: () => void): void {
    const globals = { ...this.timers.globals(), ...(this.page ? {} : UNANSWERED) };
    withTick({ ctx, warn: this.page?.warn }, () => withProperties(globalThis, globals, work));
  }

  private runFrame(now: number): void {
    const game: Internal = this.game;
    const views: CameraView[] = (this.views = []);
    const render = (scene: Internal, children: Internal[], camera: Internal): void => {
      views.push({ scene, camera, children });
      listForInput(camera, children);
    };
    const renderer = Object.assign(Object.create(game.renderer), {
      preRender: doNothing,
      render,
      postRender: doNothing,
    });
    const { events, scene } = game;
    game.step.call({ events, scene, renderer }, now, this.stepMs);
    game.loop.lastTime = now;
    game.loop.frame++;
  }

  private takeOver(game: Internal): void {
    stopLoop(game.loop);
    recordPageReads(game, this.page !== undefined);
    this.loading.watchTextures(game.textures);
    wrapMethod(game.plugins, "addToScene", (addToScene, args) => {
      const { scene } = args[0];
      const before = { ...scene };
      addToScene(...args);
      const isSystem = ([name, value]: [string, unknown]): boolean =>
        name === "sys" || value !== before[name];
      scene[SYSTEMS] = Object.fromEntries(Object.entries(scene).filter(isSystem));
      scene.sys.events.on("addedtoscene", notePhaserFields);
      // Tweens ignore the frame's time and read the wall clock.
      if (scene.sys.tweens) scene.sys.tweens.getDelta = () => this.stepMs;
      if (scene.sys.load) this.loading.watchLoader(scene.sys.load);
    });
    this.page?.attach(game);
  }

  private numberObjects(objects: Internal[]): void {
    for (const object of objects) {
      object[OBJECT_ID] ??= ++this.objectCount;
      notePhaserFields(object);
      if (Array.isArray(object.list)) this.numberObjects(object.list);
    }
  }
}
