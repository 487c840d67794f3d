import { why as whyInCore, type WhyAnchor } from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { WhyView } from "../../protocol/why.ts";
import { openForQuestions, sourceTraceOf } from "../replays.ts";

interface Question {
  replay: ReplayRef;
  path: string;
  tick: number;
  from?: WhyAnchor;
  depth?: number;
}

export async function why(
  { replay: ref, path, tick, from, depth }: Question,
  context: MethodContext,
): Promise<WhyView> {
  const replay = await openForQuestions(ref);
  const { steps, notices } = await whyInCore(replay, path, tick, { ...context, from, depth });
  const { files } = await sourceTraceOf(
    replay,
    steps.flatMap(({ stack, branches }) => [...stack, ...branches.flatMap(({ source }) => source ?? [])]),
  );
  return { steps: steps.map((step) => ({ ...step, value: undefined })), notices, files };
}
