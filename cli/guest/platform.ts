import { atob, btoa } from "./base64.ts";
import { structuredClone } from "./structured-clone.ts";
import { TextDecoder, TextEncoder } from "./text-codecs.ts";

/* Taken before the wrappers go in, so that one ambient read is not recorded as two. */
const { random } = Math;
const { now } = Date;

/** Not fit for secrets, and need not be: in a replay these calls give the recorded values. */
const crypto = {
  getRandomValues<View extends ArrayBufferView>(view: View): View {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = random() * 256;
    return view;
  },
  randomUUID: (): string =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(random() * 16).toString(16)),
};

/** There is no event loop here: a timer waits its turn among the promises, whatever its delay. */
function createTimers(): object {
  const waiting = new Set<number>();
  let lastId = 0;
  return {
    queueMicrotask: (callback: () => void): void => void Promise.resolve().then(callback),
    setTimeout(callback: (...args: unknown[]) => void, _delayMs?: number, ...args: unknown[]): number {
      const id = ++lastId;
      waiting.add(id);
      void Promise.resolve().then(() => waiting.delete(id) && callback(...args));
      return id;
    },
    clearTimeout: (id: number): void => void waiting.delete(id),
    setInterval: (): number => ++lastId,
    clearInterval: (): void => undefined,
  };
}

/** Stands in for a namespace that the engine lacks, and tells when code really uses it. */
function missingNamespace(members: string[], onUse: () => never): object {
  return Object.fromEntries(
    members.map((member) => [
      member,
      function () {
        onUse();
      },
    ]),
  );
}

/** An `Intl` class with only the function that replays record, which the wrappers replace. Other uses are refused. */
function recordedFormatter(key: string, otherMethods: string[], onUse: () => never): object {
  const prototype = Object.defineProperty(missingNamespace(otherMethods, onUse), key, {
    get: () => onUse,
    configurable: true,
  });
  function Formatter(): object {
    return Object.create(prototype) as object;
  }
  return Object.assign(Formatter, { prototype }, missingNamespace(["supportedLocalesOf"], onUse));
}

function createIntl(onUse: () => never): object {
  const formatting = ["resolvedOptions", "formatToParts", "formatRange", "formatRangeToParts"];
  return {
    ...missingNamespace(["ListFormat", "PluralRules", "RelativeTimeFormat", "Segmenter"], onUse),
    Collator: recordedFormatter("compare", ["resolvedOptions"], onUse),
    NumberFormat: recordedFormatter("format", formatting, onUse),
    DateTimeFormat: recordedFormatter("format", formatting, onUse),
  };
}

/** Adds what a simulation may expect of any platform and this engine lacks. */
export function supplyPlatform(console: object, refuse: (feature: string) => never): void {
  const timeOrigin = now();
  const supplied = {
    TextEncoder,
    TextDecoder,
    structuredClone,
    atob,
    btoa,
    crypto,
    performance: { timeOrigin, now: (): number => now() - timeOrigin },
    ...createTimers(),
    WebAssembly: missingNamespace(
      [
        "compile",
        "instantiate",
        "instantiateStreaming",
        "validate",
        "Module",
        "Instance",
        "Memory",
        "Table",
        "Global",
      ],
      () => refuse("WebAssembly"),
    ),
    Intl: createIntl(() => refuse("Intl")),
  };
  // A bundle's `using` is lowered to helpers that look under these keys, so its classes must use the same.
  for (const name of ["dispose", "asyncDispose"])
    if (!(name in Symbol)) Object.defineProperty(Symbol, name, { value: Symbol.for(`Symbol.${name}`) });
  const missing = Object.entries(supplied).filter(([name]) => !(name in globalThis));
  Object.assign(globalThis, Object.fromEntries(missing), { console });
}
