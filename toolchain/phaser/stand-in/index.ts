// Phaser reads `window` and `document` as it loads. Where there is no page, this module gives it a stand-in, so it
// must load before Phaser does. The globals belong to the module instance, like any that a simulation adds.
import { StandInAudioContext } from "./audio.ts";
import { StandInCanvas, StandInContext } from "./canvas.ts";
import { doNothing, PAGE_SIZE, PageObject, StandInElement, StandInImage } from "./element.ts";
import { StandInDomParser } from "./xml.ts";

export { StandInAudioBuffer } from "./audio.ts";
export { type Call, Contents, Paint, StandInCanvas, StandInImageData } from "./canvas.ts";
export { doNothing, PageObject, StandInImage } from "./element.ts";

/** A replay that is loaded in a page has a global object of its own, and must leave that page alone. */
export const hasPage = Object.hasOwn(globalThis, "document");

class StandInStorage extends PageObject {
  private readonly items = new Map<string, string>();

  getItem(key: string): string | null {
    return this.items.get(String(key)) ?? null;
  }

  setItem(key: string, value: unknown): void {
    this.items.set(String(key), String(value));
  }

  removeItem(key: string): void {
    this.items.delete(String(key));
  }

  clear(): void {
    this.items.clear();
  }
}

function createDocument(): object {
  const kinds: Record<string, new () => StandInElement> = { canvas: StandInCanvas, img: StandInImage };
  return Object.assign(new StandInElement(), {
    readyState: "complete",
    hidden: false,
    body: new StandInElement(),
    head: new StandInElement(),
    documentElement: new StandInElement(),
    createElement: (tag: string) => new (kinds[tag] ?? StandInElement)(),
    getElementById: () => new StandInElement(),
  });
}

/** It reads and writes the globals, as `window` does, but its listeners are not those of a worker that runs it. */
function createWindow(): object {
  const own: Record<PropertyKey, unknown> = Object.assign(
    new StandInElement() as object,
    {
      AudioContext: StandInAudioContext,
    } as Record<string, unknown>,
  );
  // A browser refuses these on any object but its own global one.
  for (const name of ["atob", "btoa", "setTimeout", "clearTimeout", "setInterval", "clearInterval"])
    own[name] = (...args: unknown[]): unknown =>
      Reflect.apply(Reflect.get(globalThis, name), undefined, args);
  const window = new Proxy(own, {
    has: (_, key) => key in own || key in globalThis,
    get: (_, key) => (key in own ? own[key] : Reflect.get(globalThis, key)),
    set: (_, key, value) => Reflect.set(key in own ? own : globalThis, key, value),
  });
  return Object.assign(own, { top: window, parent: window }).top;
}

function install(): void {
  const globals: Record<string, unknown> = {
    window: createWindow(),
    document: createDocument(),
    screen: { ...PAGE_SIZE },
    innerWidth: PAGE_SIZE.width,
    innerHeight: PAGE_SIZE.height,
    devicePixelRatio: 1,
    localStorage: new StandInStorage(),
    sessionStorage: new StandInStorage(),
    Storage: StandInStorage,
    Image: StandInImage,
    Element: StandInElement,
    HTMLElement: StandInElement,
    HTMLImageElement: StandInImage,
    HTMLCanvasElement: StandInCanvas,
    CanvasRenderingContext2D: StandInContext,
    AudioContext: StandInAudioContext,
    DOMParser: StandInDomParser,
    getComputedStyle: () => ({}),
    // Phaser takes it for the sign of a worker, and then looks for no canvas and no sound.
    importScripts: undefined,
    ...("navigator" in globalThis ? {} : { navigator: { userAgent: "" } }),
    ...("location" in globalThis ? {} : { location: { href: "", search: "", hash: "", hostname: "" } }),
    ...("cancelAnimationFrame" in globalThis ? {} : { cancelAnimationFrame: doNothing }),
  };
  for (const [name, value] of Object.entries(globals))
    Reflect.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

if (!hasPage) install();
