// What a game asks of its page during a tick, such as the width of a text, differs between machines and cannot be had
// on replay. Each such read is recorded as an ambient value.
import * as Phaser from "phaser";
import { fieldsOf, type Internal, wrapMethod } from "./patch.ts";
import { doNothing } from "./stand-in/index.ts";
import { currentTick, recorded } from "./tick.ts";

const TEXT_METRICS = [
  "width",
  "actualBoundingBoxAscent",
  "actualBoundingBoxDescent",
  "actualBoundingBoxLeft",
  "actualBoundingBoxRight",
  "fontBoundingBoxAscent",
  "fontBoundingBoxDescent",
];
const SIZES = ["parentSize", "gameSize", "baseSize", "displaySize"];
const WINDOW_FIELDS = ["innerWidth", "innerHeight", "devicePixelRatio"];

export interface Layout {
  sizes: [width: number, height: number][];
  orientation: string;
  window: Record<string, number>;
}

export function layoutOf({ scale }: Internal): Layout {
  return {
    sizes: SIZES.map((name) => [scale[name].width, scale[name].height]),
    orientation: scale.orientation,
    window: fieldsOf(window, WINDOW_FIELDS),
  };
}

/** Gives a game on the stand-in the sizes that the live one had. */
export function applyLayout({ scale, canvas }: Internal, layout: Layout): void {
  // `setSize` would apply the limits and the aspect ratio a second time.
  layout.sizes.forEach(([_width, _height], at) => Object.assign(scale[SIZES[at]], { _width, _height }));
  scale.orientation = layout.orientation;
  Object.assign(canvas, { width: scale.baseSize.width, height: scale.baseSize.height });
  Object.assign(window, layout.window);
}

/** Phaser's own properties cannot be defined anew, so the object gets a prototype in between. */
function recordGetters(object: object, reason: string, names: string[]): void {
  const original = Object.getPrototypeOf(object) as object;
  const between = Object.create(original) as object;
  for (const name of names) {
    const get = function (this: unknown): unknown {
      return recorded(`${reason} ${name}`, () => Reflect.get(original, name, this));
    };
    const set = function (this: unknown, value: unknown): void {
      Reflect.set(original, name, value, this);
    };
    Object.defineProperty(between, name, { get, set });
  }
  Object.setPrototypeOf(object, between);
}

let isPagePatched = false;

function patchPage(): void {
  if (isPagePatched) return;
  isPagePatched = true;
  wrapMethod(CanvasRenderingContext2D.prototype, "measureText", (measure, args) =>
    currentTick ? recorded("text size", () => fieldsOf(measure(...args), TEXT_METRICS)) : measure(...args),
  );
  wrapMethod(Storage.prototype, "getItem", (getItem, [key]) =>
    recorded(`storage ${key}`, () => getItem(key)),
  );
}

function recordSound(sound: Internal, isLive: boolean): void {
  sound.locked = recorded("sound locked", () => sound.locked);
  if (!sound.context) return;
  // Web Audio applies a change on a thread of its own, so a read just after a write may give the old value.
  recordGetters(sound, "sound", ["mute", "volume"]);
  wrapMethod(sound, "add", (add, args) => {
    const added = add(...args);
    recordGetters(added, "sound", ["mute", "volume", "pan", "seek"]);
    // A sound refuses these until the clock of the audio device has reached its start.
    for (const name of ["pause", "resume"]) {
      wrapMethod(added, name, (change) => {
        if (recorded("sound pending", () => sound.context.currentTime < added.startTime)) return false;
        if (!isLive) added.startTime = 0;
        return change();
      });
    }
    return added;
  });
}

/** Call it before the game boots. */
export function recordPageReads(game: Internal, isLive: boolean): void {
  const { scale, device, textures, config } = game;
  patchPage();
  recordSound(game.sound, isLive);
  recordGetters(scale, "scale", ["isFullscreen"]);

  const facts = recorded("device", () => ({
    os: { ...device.os },
    browser: { ...device.browser },
    audio: { ...device.audio, ...(isLive ? {} : { mp3: true, ogg: true, m4a: true, wav: true }) },
    input: { touch: device.input.touch },
    config: fieldsOf(config, ["width", "height", "inputTouch", "loaderMaxParallelDownloads"]),
  }));
  if (!isLive) {
    for (const [name, fields] of Object.entries(facts)) Object.assign(device[name] ?? config, fields);
    Object.assign(device.canvasFeatures, { supportNewBlendModes: true });
    Object.assign(scale, { startFullscreen: doNothing, stopFullscreen: doNothing });
  }

  wrapMethod(scale, "updateScale", (update) => {
    const layout = recorded("layout", () => (update(), layoutOf(game)));
    if (!isLive) applyLayout(game, layout);
  });
  wrapMethod(textures, "getPixelAlpha", (read, args) => recorded("pixel alpha", () => read(...args)));
  wrapMethod(textures, "getPixel", (read, args) => {
    const channels = recorded("pixel", (): number[] | null => {
      const color = read(...args);
      return color && [color.red, color.green, color.blue, color.alpha];
    });
    return channels && new Phaser.Display.Color(...channels);
  });
}
