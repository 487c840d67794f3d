import type { WhyStep } from "retick";
import type { SourceTrace } from "./views.ts";

/** The steps have their values only as text. */
export interface WhyView {
  steps: WhyStep[];
  notices: string[];
  files: SourceTrace["files"];
}
