import type { Outcome } from "#internal";
import type { ReplayRef } from "./messages.ts";
import type { Finding } from "./views.ts";

export interface MatchRunRef {
  name: string;
  replay: ReplayRef;
}

export interface SplitFinding extends Outcome {
  finding: Finding;
}
