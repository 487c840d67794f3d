import type { CodeSource } from "../simulation/code-source.ts";
import type { SimulationBundle, SimulationInstance } from "../simulation/instance.ts";
import { ClosureRegistry } from "./closure-registry.ts";
import { exposeClosures, HEAP } from "./expose-closures.ts";
import { Heap } from "./heap/heap.ts";
import { isRewritten, type RewrittenCode, rewritingOf, rewrittenCode } from "./rewritten-code.ts";
import { makeStandIns } from "./stand-ins.ts";

const heaps = /* @__PURE__ */ new WeakMap<SimulationInstance, Heap>();
const exposed = /* @__PURE__ */ new WeakMap<SimulationBundle | RewrittenCode, CodeSource>();

/** Undefined for an instance of plain code. */
export const heapOf = (instance: SimulationInstance): Heap | undefined => heaps.get(instance);

function expose(base: SimulationBundle | RewrittenCode): CodeSource {
  const { text, originalOffset } = rewritingOf(base);
  const { insertions, sites } = exposeClosures(text);
  for (const variable of new Set(sites.flatMap(({ variables }) => variables)))
    variable.offset = originalOffset(variable.offset);
  const registry = new ClosureRegistry(sites);
  const source = rewrittenCode(base, insertions, { [HEAP]: registry, ...makeStandIns() });
  const { bundle } = source;
  return {
    bundle,
    locate: source.locate,
    async load(handlerFor, options) {
      let heap!: Heap;
      // The handler is asked for as the bundle begins, when none of the game's modules has run yet.
      const instance = await source.load((scope, globalObject) => {
        heap = new Heap(registry, registry.latestModules!, bundle.code, globalObject);
        return handlerFor(scope, globalObject);
      }, options);
      heaps.set(instance, heap);
      return instance;
    },
  };
}

/** The same code, rewritten so that each of its instances has a `Heap`. It must be a bundle, or a rewrite of one. */
export function exposedCodeOf(code: SimulationBundle | CodeSource): CodeSource {
  const base = isRewritten(code) || "code" in code ? code : code.bundle!;
  if (!exposed.has(base)) exposed.set(base, expose(base));
  return exposed.get(base)!;
}
