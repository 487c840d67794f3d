// Keeps module instances apart in a realm that runs no game. own-globals.ts does that in any other.
type Properties = Map<string, PropertyDescriptor>;

/** An object that all instances share, with the properties that it had before any of them ran. */
interface SharedObject {
  owner: object;
  original: Properties;
}

let sharedObjects: SharedObject[] | undefined;
/** What the instance that ran last has changed, for each shared object. */
let visible: Properties[] | undefined;

function propertiesOf(owner: object): Properties {
  return new Map(Object.entries(Object.getOwnPropertyDescriptors(owner)));
}

/** Games add globals, and replace `Math.random` or a clock with their own. */
function findSharedObjects(): SharedObject[] {
  const { performance = {} } = globalThis as { performance?: object };
  return [globalThis, Math, Date, performance].map((owner) => ({ owner, original: propertiesOf(owner) }));
}

/** Restores the object's original properties, and keeps what the last instance had made of them in `changes`. */
function moveChanges({ owner, original }: SharedObject, changes: Properties): void {
  for (const name of Object.getOwnPropertyNames(owner)) {
    const before = original.get(name);
    // The host's own globals are left alone, since it replaces some when they are first used.
    if (owner === globalThis && (before || name.startsWith("__retick"))) continue;
    const now = Object.getOwnPropertyDescriptor(owner, name) as PropertyDescriptor;
    if (before && Object.is(before.value, now.value)) continue;
    if (before ? Reflect.defineProperty(owner, name, before) : Reflect.deleteProperty(owner, name))
      changes.set(name, now);
  }
}

/**
 * Gives the function that brings in one instance's globals. Swapping them costs nothing while one instance
 * keeps running, whereas a context of its own would slow every read of a global.
 */
export function swappedGlobals(): () => void {
  const objects = (sharedObjects ??= findSharedObjects());
  const own = objects.map((): Properties => new Map());
  return () => {
    if (visible === own) return;
    objects.forEach((object, at) => {
      if (visible) moveChanges(object, visible[at]);
      for (const [name, descriptor] of own[at]) Reflect.defineProperty(object.owner, name, descriptor);
      own[at].clear();
    });
    visible = own;
  };
}
