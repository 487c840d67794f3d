import { loadSimulation } from "retick";
import type { Job } from "./job.ts";

export const nameJob: Job<undefined, string> = async (_request, { code }) =>
  (await loadSimulation(code!)).name;
