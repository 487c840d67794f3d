import { logLine, type LogOptions, type LogResult, type SourcePlace } from "retick";
import type { Job } from "./job.ts";

type LogRequest = { place: SourcePlace; expression: string } & Pick<
  LogOptions,
  "from" | "to" | "condition" | "limit"
>;

export const logJob: Job<LogRequest, LogResult> = (
  { place, expression, ...options },
  { replays, code, work },
) => logLine(replays[0], place, expression, { ...options, code, ...work });
