import type { WorkOptions } from "../replay/index.ts";
import type { Code } from "../simulation/index.ts";

export interface AnalysisOptions extends WorkOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
}
