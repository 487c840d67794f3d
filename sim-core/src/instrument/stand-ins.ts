// Three built-ins hold what a checkpoint cannot ask them for. Rewritten code gets these in their place.
import { HIDDEN_EXPORT_PREFIX, withStateExported } from "./wasm-exports.ts";

type Constructor = new (...args: never[]) => object;

/** The part of the engine's WebAssembly that is used here. An engine may have none. */
export interface WebAssemblyApi {
  Module: Constructor;
  Instance: Constructor;
  Memory: new () => { buffer: ArrayBuffer };
  Global: new () => { value: unknown };
  Table: new () => { length: number; get(index: number): unknown; set(index: number, value: unknown): void };
  compile(source: unknown, ...rest: unknown[]): Promise<object>;
  instantiate(source: unknown, ...rest: unknown[]): Promise<object>;
}

export const nativeWasm = (): WebAssemblyApi | undefined => Reflect.get(globalThis, "WebAssembly") as never;

/** For a proxy, its target and handler. For a function of a WebAssembly instance, that instance's state and imports. */
const hiddenParts = /* @__PURE__ */ new WeakMap<object, unknown[]>();
const proxies = /* @__PURE__ */ new WeakSet<object>();

export const hiddenPartsOf = (object: object): unknown[] | undefined => hiddenParts.get(object);
export const isProxy = (object: object): boolean => proxies.has(object);

function notingProxy<Made extends object>(proxy: Made, parts: unknown[]): Made {
  proxies.add(proxy);
  hiddenParts.set(proxy, parts);
  return proxy;
}

function proxyStandIn(): ProxyConstructor {
  const revocable: ProxyConstructor["revocable"] = (target, handler) => {
    const made = Proxy.revocable(target, handler);
    notingProxy(made.proxy, [target, handler]);
    return made;
  };
  return notingProxy(
    new Proxy(Proxy, {
      construct: (_, [target, handler]) => notingProxy(new Proxy(target, handler), [target, handler]),
      get: (native, key) => (key === "revocable" ? revocable : Reflect.get(native, key)),
    }),
    [],
  );
}

/** It never calls back: an object that the game has dropped may come back with a restore, and must not have been freed. */
class IdleFinalizationRegistry {
  register(): void {}

  unregister(): boolean {
    return true;
  }
}

function noteInstance(instance: object, imports: unknown): void {
  const { exports } = instance as { exports: Record<string, object> };
  const state = Object.keys(exports).flatMap((name) =>
    name.startsWith(HIDDEN_EXPORT_PREFIX) ? exports[name] : [],
  );
  const parts = [...state, imports];
  for (const reachable of [instance, ...Object.values(exports)]) hiddenParts.set(reachable, parts);
}

function wasmStandIn(native: WebAssemblyApi): WebAssemblyApi {
  const constructing = (
    type: Constructor,
    construct: (args: unknown[], newTarget: Constructor) => object,
  ): Constructor =>
    notingProxy(
      new Proxy(type, { construct: (_, args, newTarget) => construct(args, newTarget as Constructor) }),
      [],
    );
  const own: Partial<WebAssemblyApi> = {
    Module: constructing(native.Module, ([source, ...rest], newTarget) =>
      Reflect.construct(native.Module, [withStateExported(source), ...rest], newTarget),
    ),
    Instance: constructing(native.Instance, (args, newTarget) => {
      const instance = Reflect.construct(native.Instance, args, newTarget);
      noteInstance(instance, args[1]);
      return instance;
    }),
    compile: (source, ...rest) => native.compile(withStateExported(source), ...rest),
    instantiate: (source, ...rest) =>
      native.instantiate(withStateExported(source), ...rest).then((made) => {
        noteInstance("instance" in made ? (made.instance as object) : made, rest[0]);
        return made;
      }),
  };
  return Object.assign(Object.create(native), own);
}

/** By the names of the globals that they replace. */
export function makeStandIns(): Record<string, unknown> {
  const wasm = nativeWasm();
  return {
    Proxy: proxyStandIn(),
    ...("FinalizationRegistry" in globalThis && { FinalizationRegistry: IdleFinalizationRegistry }),
    ...(wasm && { WebAssembly: wasmStandIn(wasm) }),
  };
}
