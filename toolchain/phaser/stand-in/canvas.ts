// A canvas that holds no pixels, only a list of the calls that would draw them. That runs on any engine, and is plain
// data, so a checkpoint takes a text's or a generated texture's canvas back in time with the rest of the game. The
// list is linked from the newest call to the oldest and no link ever changes, so its newest call stands for the
// canvas's contents: another canvas that draws this one keeps that call, and the picture caches pixels by it.
import { PageObject, StandInElement } from "./element.ts";

export interface Call {
  /** A method, or a property to which the one argument is assigned. */
  name: string;
  args: unknown[];
  previous: Call | undefined;
}

/** What a canvas held at one time. */
export class Contents {
  readonly width: number;
  readonly height: number;
  readonly lastCall: Call | undefined;

  constructor({ width, height, context }: StandInCanvas) {
    this.width = width;
    this.height = height;
    this.lastCall = context.lastCall;
  }
}

/** A gradient or a pattern: the call that creates it, and those made on it. */
export class Paint extends PageObject {
  readonly method: string;
  readonly args: unknown[];
  readonly stops: [offset: number, color: string][] = [];

  constructor(method: string, args: unknown[]) {
    super();
    this.method = method;
    this.args = args;
  }

  addColorStop(offset: number, color: string): void {
    this.stops.push([offset, color]);
  }
}

export class StandInImageData extends PageObject {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray<ArrayBuffer>;

  constructor(width: number, height: number, data?: Uint8ClampedArray) {
    super();
    this.width = Math.floor(width);
    this.height = Math.floor(height);
    this.data = data ? data.slice() : new Uint8ClampedArray(4 * this.width * this.height);
  }
}

/** What `save` keeps. */
interface Settings {
  properties: Record<string, unknown>;
  /** Since the last absolute one. */
  transforms: readonly [name: string, args: unknown[]][];
  isClipped: boolean;
}

const DEFAULT_PROPERTIES: Record<string, unknown> = {
  fillStyle: "#000000",
  strokeStyle: "#000000",
  globalAlpha: 1,
  globalCompositeOperation: "source-over",
  imageSmoothingEnabled: true,
  filter: "none",
  font: "10px sans-serif",
  textAlign: "start",
  textBaseline: "alphabetic",
  direction: "ltr",
  letterSpacing: "0px",
  lineWidth: 1,
  lineCap: "butt",
  lineJoin: "miter",
  lineDashOffset: 0,
  miterLimit: 10,
  shadowBlur: 0,
  shadowColor: "rgba(0, 0, 0, 0)",
  shadowOffsetX: 0,
  shadowOffsetY: 0,
};
const DRAWING_METHODS =
  "beginPath closePath moveTo lineTo arc arcTo ellipse rect roundRect bezierCurveTo quadraticCurveTo fill stroke " +
  "fillRect strokeRect fillText strokeText drawImage setLineDash";
const TRANSFORM_METHODS = "translate rotate scale transform";
const PAINT_METHODS = "createLinearGradient createRadialGradient createConicGradient createPattern";
const IDENTITY = "1,0,0,1,0,0";

const freshSettings = (): Settings => ({ properties: {}, transforms: [], isClipped: false });

/** A canvas that is drawn on another may change afterwards. */
const frozen = (args: unknown[]): unknown[] =>
  args.map((value) => (value instanceof StandInCanvas ? new Contents(value) : value));

export class StandInContext extends PageObject {
  readonly canvas: StandInCanvas;
  lastCall: Call | undefined;
  settings = freshSettings();
  saved: Settings[] = [];

  constructor(canvas: StandInCanvas) {
    super();
    this.canvas = canvas;
  }

  note(name: string, args: unknown[] = []): void {
    this.lastCall = { name, args, previous: this.lastCall };
  }

  reset(): void {
    this.lastCall = undefined;
    this.settings = freshSettings();
    this.saved = [];
  }

  save(): void {
    this.saved.push({ ...this.settings, properties: { ...this.settings.properties } });
    this.note("save");
  }

  restore(): void {
    this.settings = this.saved.pop() ?? this.settings;
    this.note("restore");
  }

  clip(...args: unknown[]): void {
    this.settings.isClipped = true;
    this.note("clip", args);
  }

  setTransform(...args: unknown[]): void {
    this.settings.transforms = args.join() === IDENTITY ? [] : [["setTransform", args]];
    this.note("setTransform", args);
  }

  resetTransform(): void {
    this.setTransform(1, 0, 0, 1, 0, 0);
  }

  /** Clearing all of it drops the calls so far, or a text that changes each tick would grow without end. */
  clearRect(x: number, y: number, width: number, height: number): void {
    const { canvas, settings } = this;
    const coversAll = x <= 0 && y <= 0 && x + width >= canvas.width && y + height >= canvas.height;
    if (!coversAll || settings.transforms.length > 0 || settings.isClipped)
      return this.note("clearRect", [x, y, width, height]);
    this.lastCall = undefined;
    for (const each of [...this.saved, settings]) {
      for (const [name, value] of Object.entries(each.properties)) this.note(name, [value]);
      this.note("resetTransform");
      for (const [name, args] of each.transforms) this.note(name, args);
      if (each !== settings) this.note("save");
    }
  }

  createImageData(width: number, height: number): StandInImageData {
    return new StandInImageData(width, height);
  }

  getImageData(_x: number, _y: number, width: number, height: number): StandInImageData {
    return new StandInImageData(width, height);
  }

  putImageData({ width, height, data }: StandInImageData, ...place: number[]): void {
    this.note("putImageData", [new StandInImageData(width, height, data), ...place]);
  }

  /** An estimate, for a run that never had a page. A replay gives the sizes that were recorded. */
  measureText(text: string): Partial<TextMetrics> {
    const size = Number(/([\d.]+)px/.exec(String(this.settings.properties.font))?.[1] ?? 10);
    return {
      width: 0.6 * size * String(text).length,
      actualBoundingBoxAscent: 0.9 * size,
      actualBoundingBoxDescent: 0.25 * size,
    };
  }
}

function defineMethods(
  names: string,
  method: (context: StandInContext, name: string, args: unknown[]) => unknown,
): void {
  for (const name of names.split(" ")) {
    Reflect.set(StandInContext.prototype, name, function (this: StandInContext, ...args: unknown[]) {
      return method(this, name, args);
    });
  }
}

defineMethods(DRAWING_METHODS, (context, name, args) => context.note(name, frozen(args)));
defineMethods(PAINT_METHODS, (_, name, args) => new Paint(name, frozen(args)));
defineMethods(TRANSFORM_METHODS, (context, name, args) => {
  context.settings.transforms = [...context.settings.transforms, [name, args]];
  context.note(name, args);
});
for (const [name, initial] of Object.entries(DEFAULT_PROPERTIES)) {
  Object.defineProperty(StandInContext.prototype, name, {
    get(this: StandInContext) {
      return this.settings.properties[name] ?? initial;
    },
    set(this: StandInContext, value: unknown) {
      this.settings.properties[name] = value;
      this.note(name, [value]);
    },
  });
}

export class StandInCanvas extends StandInElement {
  readonly context: StandInContext = new StandInContext(this);
  private size = { width: 300, height: 150 };

  get width(): number {
    return this.size.width;
  }

  set width(width: number) {
    this.size.width = Math.floor(width) || 0;
    this.context.reset();
  }

  get height(): number {
    return this.size.height;
  }

  set height(height: number) {
    this.size.height = Math.floor(height) || 0;
    this.context.reset();
  }

  getContext(kind: string): StandInContext | null {
    return kind === "2d" ? this.context : null;
  }

  toDataURL(): string {
    return "data:,";
  }
}
