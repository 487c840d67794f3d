import type { AmbientHandler, AmbientRequest, AmbientValue, PortableWorld } from "./handler.ts";
import { realm } from "./realm.ts";

export type Native = (this: unknown, ...args: unknown[]) => unknown;

export interface InterceptedCall {
  self: unknown;
  args: unknown[];
  /** Makes the call as the engine would. */
  live(): unknown;
}

export type Interceptor = (handler: AmbientHandler, call: InterceptedCall) => unknown;

/** Puts a replacement where the property is defined, which for host objects is a prototype. */
export function replaceProperty(target: object, key: string, descriptor: PropertyDescriptor): void {
  let owner: object | null = target;
  while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner) as object | null;
  if (owner) Reflect.defineProperty(owner, key, descriptor);
}

export function lookLike<Wrapper extends object>(
  wrapper: Wrapper,
  native: { name: string; length: number },
): Wrapper {
  return Object.defineProperties(wrapper, { name: { value: native.name }, length: { value: native.length } });
}

export function wrapFunction(native: Native, intercept: Interceptor): Native {
  const shared = realm();
  function wrapper(this: unknown, ...args: unknown[]): unknown {
    const { handler } = shared;
    if (handler === undefined) return native.apply(this, args);
    shared.caller = wrapper;
    return intercept(handler, { self: this, args, live: () => native.apply(this, args) });
  }
  return lookLike(wrapper, native);
}

/** Does nothing where the engine lacks the object or the method. */
export function wrapMethod(target: object | undefined, key: string, intercept: Interceptor): void {
  const native = (target as Record<string, unknown> | undefined)?.[key];
  if (!target || typeof native !== "function") return;
  replaceProperty(target, key, { value: wrapFunction(native as Native, intercept) });
}

/** Intercepts a function whose result is the ambient value itself. */
export function reading(
  name: string,
  portable: (world: PortableWorld, call: InterceptedCall) => AmbientValue,
  keyOf?: (call: InterceptedCall) => string,
): Interceptor {
  return (handler, call) =>
    handler.read({
      name,
      key: keyOf?.(call),
      deliberate: false,
      live: call.live as AmbientRequest["live"],
      portable: (world) => portable(world, call),
    });
}

export function keyOfArguments(values: unknown[]): string {
  return JSON.stringify(values, (_, value: unknown) => {
    if (Object.is(value, -0)) return "-0";
    return typeof value === "bigint" || typeof value === "number" ? String(value) : value;
  });
}
