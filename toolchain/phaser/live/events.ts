// Phaser acts on an event of the page at once, between two frames. Here each is queued instead, as plain data, for the
// next tick's input. Phaser's own listeners stay where they can, since they decide which defaults to prevent.
import { type PhaserEvent, POINTER_METHODS } from "../input.ts";
import { layoutOf } from "../page-reads.ts";
import { fieldsOf, type Internal, wrapMethod } from "../patch.ts";
import { currentTick } from "../tick.ts";

const MODIFIERS = ["altKey", "ctrlKey", "metaKey", "shiftKey"];
const KEY_FIELDS = ["type", "key", "code", "location", "repeat", ...MODIFIERS];
const MOUSE_FIELDS = [
  "button",
  "buttons",
  "movementX",
  "movementY",
  "deltaX",
  "deltaY",
  "deltaZ",
  ...MODIFIERS,
];
const GAME_EVENTS = ["blur", "focus", "hidden", "visible"];

export class EventQueue {
  private events: PhaserEvent[] = [];
  private readonly game: Internal;

  /** `onLeft` is called when the page loses the focus or is hidden. */
  constructor(game: Internal, onLeft: () => void) {
    this.game = game;
    this.queueCalls(game.events, "emit", (name: string) => {
      if (!GAME_EVENTS.includes(name)) return undefined;
      if (name === "blur" || name === "hidden") queueMicrotask(onLeft);
      return { type: "game", name };
    });
    this.queueCalls(game.scale, "emit", (name: string, ...args: number[]) =>
      name === "resize"
        ? { type: name, layout: layoutOf(game), previous: [args[3], args[4]] }
        : { type: "scale", name },
    );
    this.queueCalls(game.input, "onPointerLockChange", () => ({
      type: "pointerlock",
      isLocked: game.input.mouse.locked,
    }));
    for (const [type, method] of Object.entries(POINTER_METHODS))
      this.queueCalls(game.input, method, (event) => this.pointerEvent(type, event));
    game.events.once("boot", () => this.listenToKeyboard());
  }

  take(): PhaserEvent[] | undefined {
    const { events } = this;
    const { sound } = this.game;
    // Web Audio leaves flags for the next frame to find.
    if (sound.unlocked) events.push({ type: "soundunlocked" });
    sound.sounds?.forEach(({ hasEnded, hasLooped }: Internal, index: number) => {
      if (hasEnded) events.push({ type: "soundended", index });
      if (hasLooped) events.push({ type: "soundlooped", index });
    });
    this.events = [];
    return events.length > 0 ? events : undefined;
  }

  /** Between ticks, a call for which `eventOf` gives an event is not made. */
  private queueCalls(
    owner: object,
    method: string,
    eventOf: (...args: Internal[]) => PhaserEvent | undefined,
  ): void {
    wrapMethod(owner, method, (original, args) => {
      const event = currentTick ? undefined : eventOf(...args);
      return event ? this.events.push(event) > 0 : original(...args);
    });
  }

  private pointerEvent(type: string, event: MouseEvent | TouchEvent): PhaserEvent {
    const { scale, canvas } = this.game;
    const placeOf = ({ pageX, pageY }: MouseEvent | Touch, target: unknown): object => ({
      ...(scale.transformXY?.(pageX, pageY, {}) ?? {
        x: scale.transformX(pageX),
        y: scale.transformY(pageY),
      }),
      ...(target === canvas ? {} : { isOutside: true }),
    });
    const fields = { type, ...fieldsOf(event, MOUSE_FIELDS, true) };
    if (!("changedTouches" in event)) return { ...fields, ...placeOf(event, event.target) };
    const touches = Array.from(event.changedTouches, (touch) => ({
      identifier: touch.identifier,
      ...placeOf(touch, document.elementFromPoint(touch.clientX, touch.clientY)),
    }));
    return { ...fields, touches };
  }

  /** The keyboard's own listeners act on the event directly, so these take their place. */
  private listenToKeyboard(): void {
    const { keyboard } = this.game.input;
    if (!keyboard?.enabled) return;
    const { target } = keyboard;
    const onKey = (event: KeyboardEvent): void => {
      if (event.defaultPrevented || !keyboard.enabled) return;
      const { keyCode } = event;
      this.events.push({ ...fieldsOf(event, KEY_FIELDS, true), keyCode });
      const isModified = MODIFIERS.some((name) => Reflect.get(event, name));
      if (keyboard.preventDefault && !isModified && keyboard.captures.includes(keyCode))
        event.preventDefault();
    };
    keyboard.stopListeners();
    keyboard.enabled = true;
    for (const type of ["keydown", "keyup"]) {
      target.addEventListener(type, onKey);
      this.game.events.once("destroy", () => target.removeEventListener(type, onKey));
    }
  }
}
