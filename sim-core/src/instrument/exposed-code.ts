import type { CodeSource } from "../simulation/code-source.ts";
import type { SimulationBundle, SimulationInstance } from "../simulation/instance.ts";
import { ClosureRegistry } from "./closure-registry.ts";
import { exposeClosures, HEAP } from "./expose-closures.ts";
import { Heap } from "./heap/heap.ts";
import { rewrittenCode } from "./rewritten-code.ts";
import { makeStandIns } from "./stand-ins.ts";

const heaps = /* @__PURE__ */ new WeakMap<SimulationInstance, Heap>();
const exposed = /* @__PURE__ */ new WeakMap<SimulationBundle, CodeSource>();

/** Undefined for an instance of plain code. */
export const heapOf = (instance: SimulationInstance): Heap | undefined => heaps.get(instance);

function expose(bundle: SimulationBundle): CodeSource {
  const { insertions, sites } = exposeClosures(bundle.code);
  const registry = new ClosureRegistry(sites);
  const source = rewrittenCode(bundle, insertions, { [HEAP]: registry, ...makeStandIns() });
  return {
    locate: source.locate,
    async load(handlerFor, options) {
      let heap!: Heap;
      // The handler is asked for as the bundle begins, when none of the game's modules has run yet.
      const instance = await source.load((scope) => {
        heap = new Heap(registry, registry.latestModules!, bundle.code);
        return handlerFor(scope);
      }, options);
      heaps.set(instance, heap);
      return instance;
    },
  };
}

/** The same code, rewritten so that each of its instances has a `Heap`. */
export function exposedCodeOf(bundle: SimulationBundle): CodeSource {
  if (!exposed.has(bundle)) exposed.set(bundle, expose(bundle));
  return exposed.get(bundle)!;
}
