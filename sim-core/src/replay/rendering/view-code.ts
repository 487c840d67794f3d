import { RetickError } from "../../errors.ts";
import { PortableAmbient } from "../../simulation/ambient/portable.ts";
import { codeSourceOf } from "../../simulation/code-source.ts";
import type { SimulationBundle, SimulationInstance } from "../../simulation/instance.ts";

/** A view is bundled as a simulation that has no hooks but `draw` and `render`. */
export async function loadView(bundle: SimulationBundle): Promise<SimulationInstance> {
  const view = await codeSourceOf(bundle).load((scope) => new PortableAmbient(scope, "loading"));
  if (view.simulation.draw || view.simulation.render) return view;
  throw new RetickError(
    "bad-simulation",
    "The view has neither `draw` nor `render`. Export one of them by name, or in the default export.",
  );
}
