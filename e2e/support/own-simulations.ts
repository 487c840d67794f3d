import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { retick } from "./games.ts";

/** Records 30 ticks of the source, which is left beside the replay as NAME.ts. Gives the replay's path. */
export function recordSource(folder: string, name: string, source: string): string {
  const [simulation, replay] = [join(folder, `${name}.ts`), join(folder, `${name}.replay`)];
  writeFileSync(simulation, source);
  retick(folder, "record", simulation, "--ticks", "30", "-o", replay);
  return replay;
}

export function counterSource(stride: number): string {
  return `
    import { defineSimulation } from "retick";
    export default defineSimulation({
      name: "counter",
      init: () => ({ count: 0 }),
      step(state) { state.count += ${stride}; },
    });`;
}

export function recordCounter(folder: string, name: string, stride = 1): string {
  return recordSource(folder, name, counterSource(stride));
}

/** Behaves while it is recorded, and does `mischief` at tick 5 when it finds itself in a page's worker. */
export function simulationThat(mischief: string, otherHooks = ""): string {
  return `
    export default {
      name: "mischief",
      init: () => ({ count: 0 }),
      step(state, ctx) {
        state.count++;
        if (ctx.tick === 5 && typeof WorkerGlobalScope === "function") { ${mischief} }
      },
      ${otherHooks}
    };`;
}
