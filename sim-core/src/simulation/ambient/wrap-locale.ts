import {
  type InterceptedCall,
  keyOfArguments,
  type Native,
  reading,
  replaceProperty,
  wrapFunction,
  wrapMethod,
} from "./wrap.ts";
import type { AmbientValue, PortableWorld } from "./handler.ts";

type Formatter = { resolvedOptions(): object };

function compareCodeUnits(left: unknown, right: unknown): number {
  const [a, b] = [String(left), String(right)];
  return a < b ? -1 : Number(a > b);
}

const keyOfMethodCall = ({ self, args }: InterceptedCall): string => keyOfArguments([self, ...args]);

/** `Intl` objects hand out their main function through a getter, already bound. */
function wrapBoundFunction(
  className: "Collator" | "NumberFormat" | "DateTimeFormat",
  key: string,
  portable: (world: PortableWorld, call: InterceptedCall) => AmbientValue,
): void {
  const prototype: object | undefined = globalThis.Intl?.[className]?.prototype;
  const nativeGetter = prototype && Object.getOwnPropertyDescriptor(prototype, key)?.get;
  if (!prototype || !nativeGetter) return;
  const wrappers = new WeakMap<Formatter, Native>();
  // Formatted texts have no key and are replayed in order, since a formatter's options vary by machine.
  // Comparisons are keyed by their arguments, since each engine's sort makes them in its own order.
  const keyOf =
    className === "Collator" ? ({ args }: InterceptedCall): string => keyOfArguments(args) : undefined;
  const intercept = reading(`Intl.${className}#${key}`, portable, keyOf);
  replaceProperty(prototype, key, {
    get(this: Formatter): Native {
      const wrapper = wrappers.get(this) ?? wrapFunction(nativeGetter.call(this) as Native, intercept);
      wrappers.set(this, wrapper);
      return wrapper;
    },
  });
}

/** The portable locale orders text by code units and formats as the plain functions do. */
export function wrapLocale(): void {
  const wrapAs = (
    type: { name: string; prototype: object },
    key: string,
    portable: (call: InterceptedCall) => AmbientValue,
  ): void =>
    wrapMethod(
      type.prototype,
      key,
      reading(`${type.name}#${key}`, (_, call) => portable(call), keyOfMethodCall),
    );

  wrapAs(String, "localeCompare", ({ self, args }) => compareCodeUnits(self, args[0]));
  wrapAs(String, "toLocaleLowerCase", ({ self }) => String(self).toLowerCase());
  wrapAs(String, "toLocaleUpperCase", ({ self }) => String(self).toUpperCase());
  wrapAs(Number, "toLocaleString", ({ self }) => String(self));
  wrapAs(BigInt, "toLocaleString", ({ self }) => String(self));
  wrapBoundFunction("Collator", "compare", (_, { args }) => compareCodeUnits(args[0], args[1]));
  wrapBoundFunction("NumberFormat", "format", (_, { args }) => String(args[0]));
  wrapBoundFunction("DateTimeFormat", "format", (world, { args }) =>
    new Date(Number(args[0] ?? world.timeMs)).toUTCString(),
  );
}
