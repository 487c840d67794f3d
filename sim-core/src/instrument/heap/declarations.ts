// What the source says of the variables that closures capture. A bundler renames some and adds others, and the
// source map tells which.
import type { SimulationBundle } from "../../simulation/instance.ts";
import { frameAtOffset, sourceNameAt } from "../../simulation/source-map.ts";
import type { CapturedVariable } from "../scopes.ts";
import { userCodeStart } from "../syntax.ts";

export interface Declaration {
  name: string;
  /** Absent for the bundler's variables, which are not shown, although they may lead to the game's. */
  source?: { file: string; line: number };
}

export class Declarations {
  private readonly bundle: SimulationBundle;
  private readonly gameOffset: number;
  private readonly known = new Map<CapturedVariable, Declaration | undefined>();

  constructor(bundle: SimulationBundle) {
    this.bundle = bundle;
    this.gameOffset = userCodeStart(bundle.code);
  }

  /** Undefined for a variable of sim-core or of a rewrite. */
  of(variable: CapturedVariable): Declaration | undefined {
    if (!this.known.has(variable)) this.known.set(variable, this.find(variable));
    return this.known.get(variable);
  }

  private find({ name, offset }: CapturedVariable): Declaration | undefined {
    // `this` and `arguments` are declared nowhere.
    if (offset === 0) return { name };
    if (offset < this.gameOffset || name.startsWith("retick")) return undefined;
    const sourceName = sourceNameAt(this.bundle, offset, name);
    if (sourceName === undefined) return { name };
    const source = frameAtOffset(this.bundle, offset);
    return source && { name: sourceName, source };
  }
}

const byBundle = /* @__PURE__ */ new WeakMap<SimulationBundle, Declarations>();

export function declarationsOf(bundle: SimulationBundle): Declarations {
  if (!byBundle.has(bundle)) byBundle.set(bundle, new Declarations(bundle));
  return byBundle.get(bundle)!;
}
