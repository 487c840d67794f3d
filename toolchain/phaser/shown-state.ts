// What is shown and hashed of a Phaser game. Its objects reach the renderer, the page and the audio device, all of which
// differ between the live game and a replay. So this makes a copy that has all of the game's own data, and of each of
// Phaser's objects only the fields that matter to play, under the names that a scene reads them by.
import * as Phaser from "phaser";
import { OBJECT_ID, SYSTEMS } from "./game.ts";
import type { Internal } from "./patch.ts";
import { addedFieldsOf, phaserClassOf } from "./phaser-classes.ts";
import { PageObject } from "./stand-in/index.ts";

type Fields = Record<string, unknown>;

const names = (text: string): string[] => text.split(" ");

const OBJECT_FIELDS = names(
  "type name state active visible x y rotation scaleX scaleY flipX flipY alpha depth text fillColor body list",
);
const BODY_FIELDS = names("enable x y width height velocity acceleration blocked touching");
const GROUP_FIELDS = names("name active");
const MATTER_BODY_FIELDS = names("label position velocity angle angularVelocity isStatic isSleeping");
const SOUND_FIELDS = names("key isPlaying isPaused");

/** By the name of Phaser's class. An instance of any other is shown by that name alone. */
const CLASS_FIELDS: Record<string, string[] | undefined> = {
  Body: BODY_FIELDS,
  StaticBody: BODY_FIELDS,
  Camera: names("name scrollX scrollY zoom rotation alpha visible"),
  Color: names("red green blue alpha"),
  DataManager: ["list"],
  Key: ["keyCode", "isDown"],
  Pointer: names("x y isDown buttons"),
  RandomDataGenerator: names("c s0 s1 s2"),
  Tile: names("index x y"),
  TimerEvent: names("delay elapsed loop repeatCount paused"),
  Timeline: names("elapsed paused complete"),
  Tween: names("progress elapsed paused targets"),
  TweenChain: names("currentIndex paused"),
  Vector2: ["x", "y"],
  Vector3: names("x y z"),
  Point: ["x", "y"],
  Line: names("x1 y1 x2 y2"),
  Circle: names("x y radius"),
  Ellipse: names("x y width height"),
  Rectangle: names("x y width height"),
  WebAudioSound: SOUND_FIELDS,
  HTML5AudioSound: SOUND_FIELDS,
  NoAudioSound: SOUND_FIELDS,
};

/** These have a texture of their own with a random key, under one renderer or under both. */
const SELF_PAINTED = names("Text TileSprite RenderTexture Video");

/** Phaser's numbers for them are the indexes. */
const SCENE_STATUSES = names(
  "pending init start loading creating running paused sleeping shutdown destroyed",
);

/** These hold nothing of Phaser's or the page's, so they need no copy. */
const VALUE_TAG = /^\[object (Date|RegExp|Error|ArrayBuffer|DataView|\w+Array)\]$/;

/** Empty classes, by which a copy keeps the name of its class and none of its accessors. */
const emptyClasses = new Map<string, new () => Fields>();

function emptyLike(object: object): Fields {
  const prototype = Object.getPrototypeOf(object);
  const phaserClass = phaserClassOf(object);
  // Bundlers rename Phaser's constructors.
  const name: unknown =
    phaserClass?.prototype === prototype ? phaserClass?.name : prototype?.constructor?.name;
  if (typeof name !== "string" || name === "Object") return {};
  if (!emptyClasses.has(name)) emptyClasses.set(name, { [name]: class {} }[name] as new () => Fields);
  return new (emptyClasses.get(name)!)();
}

const isMatterBody = (object: Internal): boolean => object.type === "body" && Array.isArray(object.parts);

class StateCopy {
  private readonly copies = new Map<object, unknown>();
  /** Copies are filled in turn, since a long chain of objects would overflow the stack. */
  private readonly unfilled: (() => void)[] = [];

  ofGame({ registry, scene }: Internal): Fields {
    const scenes: Fields = {};
    for (const each of scene.scenes) scenes[each.sys.settings.key] = this.ofScene(each);
    const shown = { scenes, registry: this.of(registry.list), random: this.of(Phaser.Math.RND) };
    for (const fill of this.unfilled) fill();
    return shown;
  }

  private ofScene(scene: Internal): Fields {
    const { settings, displayList, cameras, time, tweens, data, matterPhysics } = scene.sys;
    const shown: Fields = { sys: { status: SCENE_STATUSES[settings.status] } };
    const systems = {
      children: displayList.list,
      cameras: cameras?.cameras,
      time: time && [...time._active, ...time._pendingInsertion],
      tweens: tweens?.tweens,
      data: data?.list,
      matter: matterPhysics?.world?.engine && matterPhysics.world.getAllBodies(),
    };
    const ownNames = Object.keys(scene).filter((name) => scene[name] !== scene[SYSTEMS]?.[name]);
    this.copyFields(systems, Object.keys(systems), shown);
    return this.copyFields(scene, ownNames, shown);
  }

  private of(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (!this.copies.has(value)) this.copies.set(value, this.begin(value));
    return this.copies.get(value);
  }

  private later<Copy>(copy: Copy, fill: (copy: Copy) => void): Copy {
    this.unfilled.push(() => fill(copy));
    return copy;
  }

  private begin(object: Internal): unknown {
    if (Array.isArray(object))
      return this.later<unknown[]>([], (copy) => object.forEach((each, at) => (copy[at] = this.of(each))));
    if (object instanceof Set)
      return this.later(new Set(), (copy) => object.forEach((each) => copy.add(this.of(each))));
    if (object instanceof Map)
      return this.later(new Map(), (copy) =>
        object.forEach((each, key) => copy.set(this.of(key), this.of(each))),
      );
    const tag = Object.prototype.toString.call(object);
    if (VALUE_TAG.test(tag)) return object;
    if (object instanceof PageObject || object === window || tag !== "[object Object]")
      return "(of the page)";
    if (object.sys?.scene === object) return `(scene ${object.sys.settings.key})`;
    const phaserClass = phaserClassOf(object);
    if (phaserClass && phaserClass.name !== "EventEmitter")
      return this.beginPhaserObject(object, phaserClass);
    // An emitter's listeners lead to whatever listens.
    const ownNames = Object.keys(object).filter((name) => !phaserClass || !name.startsWith("_events"));
    const shownNames = isMatterBody(object) ? MATTER_BODY_FIELDS : ownNames;
    return this.later(emptyLike(object), (copy) => this.copyFields(object, shownNames, copy));
  }

  private beginPhaserObject(
    object: Internal,
    { name, prototype }: { name: string; prototype: object },
  ): unknown {
    const { GameObject, Group, Layer } = Phaser.GameObjects;
    const isGameObject = object instanceof GameObject || object instanceof Layer;
    const shownNames = isGameObject
      ? OBJECT_FIELDS
      : object instanceof Group
        ? GROUP_FIELDS
        : CLASS_FIELDS[name];
    // The renderer and the sound manager are of other classes on replay.
    if (!shownNames) return /Renderer$|SoundManager$/.test(name) ? "(of the page)" : `(${name})`;
    return this.later(emptyLike(object), (copy) => {
      if (isGameObject) this.describeGameObject(object, name, copy);
      if (object instanceof Group && object.children) copy.children = this.of(object.getChildren());
      for (const field of shownNames) {
        const value = object[field];
        if (value !== undefined && value !== null && value !== "") copy[field] = this.of(value);
      }
      this.copyFields(object, addedFieldsOf(object, prototype), copy);
    });
  }

  private describeGameObject(object: Internal, className: string, copy: Fields): void {
    const { scene, texture, frame, anims, data, alive } = object;
    if (object[OBJECT_ID]) copy.id = object[OBJECT_ID];
    if (!scene) copy.isDestroyed = true;
    if (texture?.key && !SELF_PAINTED.includes(className))
      Object.assign(copy, { texture: texture.key, frame: frame?.name });
    if (anims?.currentAnim) copy.anims = { key: anims.currentAnim.key, isPlaying: anims.isPlaying };
    if (data?.list) copy.data = this.of(data.list);
    if (Array.isArray(alive)) copy.aliveCount = alive.length;
  }

  /** A getter of the game's might change it, so none is called. A plain read lets the tracer follow the value. */
  private copyFields(object: Internal, fieldNames: readonly string[], copy: Fields): Fields {
    for (const name of fieldNames) {
      if (object.__lookupGetter__?.(name) || name === "__proto__" || object[name] === undefined) continue;
      copy[name] = this.of(object[name]);
    }
    return copy;
  }
}

export const showGame = (game: Phaser.Game): unknown => new StateCopy().ofGame(game);
