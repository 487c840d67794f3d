export interface HostOptions {
  /** Runs a script and gives its value. `url` is the name that its frames should have in a stack. */
  evaluate?(code: string, url: string): unknown;
  /** Keeps the globals that one module instance adds from the others. Only for a realm that runs no game. */
  isolateGlobals?: boolean;
}

let host: HostOptions = {};

/** Says how bundles are run in this JS realm. */
export function configureHost(options: HostOptions): void {
  host = { ...host, ...options };
}

export function evaluateScript(code: string, url: string): unknown {
  return host.evaluate ? host.evaluate(code, url) : (0, eval)(`${code}\n//# sourceURL=${url}`);
}

type Globals = Map<string, PropertyDescriptor>;

let visible: { globals: Globals; namesBefore: Set<string> } | undefined;

function hideVisibleGlobals(): Set<string> {
  const names = Object.getOwnPropertyNames(globalThis);
  if (!visible) return new Set(names);
  for (const name of names) {
    if (visible.namesBefore.has(name) || name.startsWith("__retick")) continue;
    const descriptor = Object.getOwnPropertyDescriptor(globalThis, name);
    if (descriptor && Reflect.deleteProperty(globalThis, name)) visible.globals.set(name, descriptor);
  }
  return visible.namesBefore;
}

/**
 * Gives the function that brings in one instance's globals. Swapping them costs nothing while one instance
 * keeps running, whereas a context of its own would slow every read of a global.
 */
export function isolatedGlobals(): (() => void) | undefined {
  if (!host.isolateGlobals) return undefined;
  const globals: Globals = new Map();
  return () => {
    if (visible?.globals === globals) return;
    visible = { globals, namesBefore: hideVisibleGlobals() };
    for (const [name, descriptor] of globals) Reflect.defineProperty(globalThis, name, descriptor);
    globals.clear();
  };
}
