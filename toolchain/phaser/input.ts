import { applyLayout, type Layout } from "./page-reads.ts";
import { type Internal, withProperties } from "./patch.ts";
import { doNothing } from "./stand-in/index.ts";

interface Modifiers {
  altKey?: boolean;
  ctrlKey?: boolean;
  metaKey?: boolean;
  shiftKey?: boolean;
}

export interface PhaserKeyEvent extends Modifiers {
  type: "keydown" | "keyup";
  /** One of `Phaser.Input.Keyboard.KeyCodes`. */
  keyCode: number;
  key?: string;
  code?: string;
  location?: number;
  repeat?: boolean;
}

/** A place is in the game's pixels, however the canvas is scaled on the page. */
interface PointerPlace {
  x: number;
  y: number;
  /** It was not over the canvas. */
  isOutside?: boolean;
}

export interface PhaserMouseEvent extends Modifiers, PointerPlace {
  type: "mousedown" | "mousemove" | "mouseup" | "wheel" | "mouseover" | "mouseout";
  button?: number;
  buttons?: number;
  movementX?: number;
  movementY?: number;
  deltaX?: number;
  deltaY?: number;
  deltaZ?: number;
}

export interface PhaserTouchEvent extends Modifiers {
  type: "touchstart" | "touchmove" | "touchend" | "touchcancel";
  touches: (PointerPlace & { identifier: number })[];
}

/** What else the page tells a game. */
export type PhaserPageEvent =
  | { type: "game" | "scale"; name: string }
  | { type: "resize"; layout: Layout; previous: [width: number, height: number] }
  | { type: "pointerlock"; isLocked: boolean }
  | { type: "soundunlocked" }
  | { type: "soundended" | "soundlooped"; index: number };

export type PhaserEvent = PhaserKeyEvent | PhaserMouseEvent | PhaserTouchEvent | PhaserPageEvent;

/** The events since the last tick, in their order. */
export type PhaserInput = readonly PhaserEvent[] | undefined;

/** The methods of Phaser's input manager, by the event that each takes. */
export const POINTER_METHODS = {
  mousedown: "onMouseDown",
  mousemove: "onMouseMove",
  mouseup: "onMouseUp",
  wheel: "onMouseWheel",
  mouseover: "setCanvasOver",
  mouseout: "setCanvasOut",
  touchstart: "onTouchStart",
  touchmove: "onTouchMove",
  touchend: "onTouchEnd",
  touchcancel: "onTouchCancel",
};

const EVENT_DEFAULTS = {
  altKey: false,
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  preventDefault: doNothing,
  stopPropagation: doNothing,
  stopImmediatePropagation: doNothing,
};
const KEY_DEFAULTS = { key: "", code: "", location: 0, repeat: false };
const MOUSE_DEFAULTS = { button: 0, buttons: 0, movementX: 0, movementY: 0, deltaX: 0, deltaY: 0, deltaZ: 0 };

/** Phaser drops a key event that has the time of the one before. */
const EVENT_SPACING_MS = 1 / 1024;

const UNSCALED = {
  transformX: (x: number) => x,
  transformY: (y: number) => y,
  transformXY: (x: number, y: number, output: object) => Object.assign(output, { x, y }),
};

function deliverPointer(game: Internal, event: PhaserMouseEvent | PhaserTouchEvent, common: object): void {
  const placed = <Place extends PointerPlace>(place: Place): Place & { target: unknown } => ({
    ...place,
    pageX: place.x,
    pageY: place.y,
    clientX: place.x,
    clientY: place.y,
    target: place.isOutside ? null : game.canvas,
  });
  const deliver = (fields: object): void =>
    withProperties(game.scale, UNSCALED, () =>
      game.input[POINTER_METHODS[event.type]]({ ...common, ...fields }),
    );
  if (!("touches" in event)) return deliver({ ...MOUSE_DEFAULTS, ...placed(event) });
  const changedTouches = event.touches.map(placed);
  const elementFromPoint = (x: number, y: number): unknown =>
    changedTouches.find((touch) => touch.x === x && touch.y === y)?.target;
  withProperties(document, { elementFromPoint }, () => deliver({ ...event, changedTouches }));
}

function deliverEvent(game: Internal, event: PhaserEvent, common: object, isLive: boolean): void {
  const { input, scale, sound } = game;
  switch (event.type) {
    case "keydown":
    case "keyup":
      return input.keyboard?.[event.type === "keyup" ? "onKeyUp" : "onKeyDown"]({
        ...common,
        ...KEY_DEFAULTS,
        which: event.keyCode,
        ...event,
      });
    case "game":
      return game.events.emit(event.name);
    case "scale":
      return scale.emit(event.name, scale.orientation);
    case "resize":
      if (!isLive) applyLayout(game, event.layout);
      return scale.emit("resize", scale.gameSize, scale.baseSize, scale.displaySize, ...event.previous);
    case "pointerlock":
      input.mouse.locked = event.isLocked;
      return input.onPointerLockChange(common);
    case "soundunlocked":
      sound.unlocked = true;
      return;
    case "soundended":
    case "soundlooped":
      // A branch with other inputs may not have this sound.
      if (sound.sounds[event.index]?.isPlaying)
        sound.sounds[event.index][event.type === "soundended" ? "hasEnded" : "hasLooped"] = true;
      return;
    default:
      if (event.type in POINTER_METHODS) return deliverPointer(game, event, common);
      throw new TypeError(`The input has an event of the unknown type "${event.type}".`);
  }
}

/** Hands a tick's events to Phaser, as the page would have between the last frame and this one. */
export function deliverInput(game: Internal, input: PhaserInput, isLive: boolean): void {
  if (input && !Array.isArray(input))
    throw new TypeError(
      'The input of a Phaser game is a list of events, as in [{ type: "keydown", keyCode: 32 }].',
    );
  input?.forEach((event: PhaserEvent, at: number) => {
    const timeStamp = game.loop.now + (at + 1) * EVENT_SPACING_MS;
    deliverEvent(game, event, { ...EVENT_DEFAULTS, timeStamp }, isLive);
  });
}
