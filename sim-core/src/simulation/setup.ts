import { equalBytes } from "../bits/equal-bytes.ts";
import type { Seed } from "../primitives/index.ts";
import type { TickAmbient } from "./ambient/handler.ts";
import { realm } from "./ambient/realm.ts";
import type { RunConditions } from "./context.ts";
import type { SetupContext, Simulation } from "./definition.ts";

/** The parts of a run's conditions that `setup` looked at. */
interface Reads {
  seed?: Seed;
  config?: Uint8Array;
  assets: Map<string, Uint8Array>;
}

interface Setup {
  reads: Reads;
  done: Promise<TickAmbient | undefined>;
}

function notingReads(context: SetupContext, conditions: RunConditions, reads: Reads): SetupContext {
  function noted<Content>(name: string, content: Content): Content {
    reads.assets.set(name, conditions.asset(name) as Uint8Array);
    return content;
  }
  return {
    get seed() {
      return (reads.seed = context.seed);
    },
    get config() {
      reads.config = conditions.config;
      return context.config;
    },
    asset: (name) => noted(name, context.asset(name)),
    assetText: (name) => noted(name, context.assetText(name)),
    ambient: context.ambient,
  };
}

function wouldReadTheSame({ seed, config, assets }: Reads, conditions: RunConditions): boolean {
  if (seed !== undefined && seed !== conditions.seed) return false;
  if (config && !equalBytes(config, conditions.config)) return false;
  return [...assets].every(([name, earlier]) => {
    const bytes = conditions.asset(name, earlier);
    return bytes !== undefined && equalBytes(bytes, earlier);
  });
}

/**
 * Runs `setup` once per module instance. Only a run that changes what it read gets it again, since that
 * run's replay, in a fresh instance, will.
 */
export async function setUpOnce(
  simulation: Simulation,
  conditions: RunConditions,
  context: SetupContext,
  setUp: (context: SetupContext) => Setup["done"],
): Setup["done"] {
  const { setups } = realm();
  const earlier = setups.get(simulation) as Setup | undefined;
  if (earlier) {
    await earlier.done;
    if (wouldReadTheSame(earlier.reads, conditions)) return earlier.done;
  }
  const reads: Reads = { assets: new Map() };
  const done = setUp(notingReads(context, conditions, reads));
  setups.set(simulation, { reads, done });
  done.catch(() => setups.delete(simulation));
  return done;
}
