type ViewConstructor = new (buffer: ArrayBuffer, byteOffset: number, length: number) => ArrayBufferView;
type Clone = (value: unknown) => unknown;

/** A copy of what is inside the object itself; what it refers to is filled in later, for cycles' sake. */
function shellOf(value: object, clone: Clone): object {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Error)
    return Object.defineProperty(new Error(value.message), "name", { value: value.name });
  if (!ArrayBuffer.isView(value)) return {};
  const length = value instanceof DataView ? value.byteLength : (value as Uint8Array).length;
  return new (value.constructor as ViewConstructor)(
    clone(value.buffer) as ArrayBuffer,
    value.byteOffset,
    length,
  );
}

function fill(copy: object, original: object, clone: Clone): void {
  if (original instanceof Map) {
    for (const [key, value] of original) (copy as Map<unknown, unknown>).set(clone(key), clone(value));
  } else if (original instanceof Set) {
    for (const value of original) (copy as Set<unknown>).add(clone(value));
  } else if (Array.isArray(copy) || Object.getPrototypeOf(copy) === Object.prototype) {
    for (const [key, value] of Object.entries(original)) {
      Object.defineProperty(copy, key, {
        value: clone(value),
        writable: true,
        enumerable: true,
        configurable: true,
      });
    }
  }
}

export function structuredClone(root: unknown): unknown {
  const copies = new Map<object, object>();
  const clone: Clone = (value) => {
    if (typeof value === "function" || typeof value === "symbol") {
      throw Object.assign(new Error(`A ${typeof value} could not be cloned.`), { name: "DataCloneError" });
    }
    if (typeof value !== "object" || value === null) return value;
    if (!copies.has(value)) copies.set(value, shellOf(value, clone));
    return copies.get(value);
  };
  const rootCopy = clone(root);
  // The loop also meets the entries that it adds, so depth costs no stack.
  for (const [original, copy] of copies) fill(copy, original, clone);
  return rootCopy;
}
