// A sprite has some fifty fields of Phaser's, which depend on the renderer and the version, and a few that the game has
// added, such as `health`. Only the latter are shown and hashed. To tell them apart, the names that an object has are
// noted as Phaser's constructor ends. For a subclass that moment lies inside `super(…)`, so the classes that games
// extend are replaced by functions that call the original and then take the note.
import * as Phaser from "phaser";
import type { Internal } from "./patch.ts";

/** The names of the fields that Phaser has given an object. */
const PHASER_FIELDS = Symbol("Phaser's fields");

const NAMESPACE_DEPTH = 4;

/** By prototype. */
const classNames = new Map<object, string>();

/** Objects of one shape share their set. */
const fieldSets = new Map<string, ReadonlySet<string>>();

function findClasses(namespace: Internal, depth: number): void {
  for (const name of Object.keys(namespace).filter((key) => /^[A-Z]/.test(key))) {
    const member: Internal = namespace[name];
    if (typeof member === "function" && member.prototype && !classNames.has(member.prototype))
      classNames.set(member.prototype, name);
    if (Object(member) === member && depth < NAMESPACE_DEPTH) findClasses(member, depth + 1);
  }
}

/** Takes all fields that the object has now for Phaser's, unless that has been done. */
export function notePhaserFields(object: Internal): void {
  if (object[PHASER_FIELDS]) return;
  const names = Object.keys(object);
  const key = names.join();
  if (!fieldSets.has(key)) fieldSets.set(key, new Set(names));
  object[PHASER_FIELDS] = fieldSets.get(key);
}

function noteAfterConstructor(namespace: Internal, name: string): void {
  const Original = namespace[name];
  const { [name]: Noting } = {
    [name]: function (this: object, ...args: unknown[]): void {
      Original.apply(this, args);
      notePhaserFields(this);
    },
  };
  Noting.prototype = Original.prototype;
  Noting.prototype.constructor = Object.assign(Noting, Original);
  namespace[name] = Noting;
}

/** The nearest of Phaser's classes in an object's chain of prototypes. */
export function phaserClassOf(object: object): { name: string; prototype: object } | undefined {
  for (
    let prototype = Object.getPrototypeOf(object);
    prototype;
    prototype = Object.getPrototypeOf(prototype)
  ) {
    const name = classNames.get(prototype);
    if (name) return { name, prototype };
  }
  return undefined;
}

/** The fields that the game has added to one of Phaser's objects. */
export function addedFieldsOf(object: Internal, phaserPrototype: object): string[] {
  const known: ReadonlySet<string> | undefined = object[PHASER_FIELDS];
  return known ? Object.keys(object).filter((name) => !known.has(name) && !(name in phaserPrototype)) : [];
}

findClasses(Phaser, 1);
const { GameObject, Group, Layer } = Phaser.GameObjects;
for (const namespace of [Phaser.GameObjects, Phaser.Physics?.Arcade, Phaser.Physics?.Matter] as Internal[]) {
  for (const [name, member] of Object.entries<Internal>(namespace ?? {})) {
    const isExtendable = [GameObject, Group, Layer].some(
      (base) => member === base || member?.prototype instanceof base,
    );
    if (isExtendable) noteAfterConstructor(namespace, name);
  }
}
