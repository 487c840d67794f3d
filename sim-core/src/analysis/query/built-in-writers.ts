// The built-in functions that write. They cannot be rewritten, so the code that calls them reports for them.

/** These change their object. So do the many setters of dates and DataViews. */
const WRITING_METHODS =
  "add clear copyWithin delete exec fill pop push reverse shift sort splice test unshift";
/** Those of Object, Function and String that may write to their first argument, as all of Reflect and Atomics may. */
const ARGUMENT_WRITERS = "apply assign call defineProperties defineProperty match replace setPrototypeOf";

export const isAmong = (name: string | undefined, names: string): boolean =>
  name !== undefined && names.split(" ").includes(name);

export const writesReceiver = (name: string | undefined): boolean =>
  isAmong(name, WRITING_METHODS) || name?.startsWith("set") === true;

export const writesArgument = (name: string | undefined): boolean => isAmong(name, ARGUMENT_WRITERS);

type Callable = (...args: unknown[]) => unknown;

/** For each built-in writer, a function that does the same after it has reported the object. */
export function standInsFor(report: (object: unknown) => unknown): Map<unknown, Callable> {
  const standIns = new Map<unknown, Callable>();
  const add = (owner: object, writes: (name: string) => boolean, isStatic: boolean): void => {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof value !== "function" || !writes(name)) continue;
      standIns.set(value, function (this: unknown, ...args) {
        report(isStatic ? args[0] : this);
        return Reflect.apply(value as Callable, this, args);
      });
    }
  };
  const typedArray = Object.getPrototypeOf(Uint8Array) as typeof Uint8Array;
  for (const type of [Array, Map, Set, Date, DataView, typedArray])
    add(type.prototype, writesReceiver, false);
  add(Object, writesArgument, true);
  add(Reflect, (name) => writesReceiver(name) || isAmong(name, "defineProperty deleteProperty"), true);
  return standIns;
}
