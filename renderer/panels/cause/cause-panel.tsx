import { CircleCheck, FileX } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount, plural, runLetter } from "../../format.ts";
import type { Finding, Verification } from "../../protocol/views.ts";
import { compareRuns, explain } from "../../session/compare.ts";
import { survey } from "../../session/survey.ts";
import { useComparison } from "../../stores/comparison.ts";
import { useFindings } from "../../stores/findings.ts";
import { valueOf } from "../../stores/jobs.ts";
import { useMarks } from "../../stores/marks.ts";
import { useRuns, type Run } from "../../stores/runs.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { FindingView } from "./finding-view.tsx";

const MAX_LISTED_INVARIANTS = 20;

/** A step that threw, or else the broken invariants. */
function faultOf({ info }: Run, surveyed: Verification | undefined, prefix: string): Finding | undefined {
  const error = info.failure ?? surveyed?.error;
  const broken = (surveyed?.brokenInvariants ?? []).slice(0, MAX_LISTED_INVARIANTS);
  const sentences = broken.map(
    ({ name, firstTick, lastTick }) =>
      `The invariant \`${name}\` is broken ${firstTick === lastTick ? "at" : `from tick ${formatCount(firstTick)} to`} tick ${formatCount(lastTick)}.`,
  );
  if (error) {
    const input = info.failure ? [`The input of that step was \`${info.failure.input}\`.`] : [];
    const { tick, source, message } = error;
    return {
      label: `${prefix}The step threw`,
      tick,
      source,
      sentences: [message, ...input, ...sentences],
      fields: [],
    };
  }
  const source = { stack: [], files: [] };
  return (
    broken[0] && {
      label: `${prefix}Broken invariant`,
      tick: broken[0].firstTick,
      sentences,
      source,
      fields: [],
    }
  );
}

function Health({ run }: { run: Run }): ReactNode {
  const outcome = useMarks((marks) => marks[run.id]?.survey);
  if (!outcome) {
    return (
      <Empty icon={FileX} title="This replay has no code">
        Its inputs, events and recorded states can be shown, but it cannot be simulated or verified.
      </Empty>
    );
  }
  if (outcome.state !== "done")
    return (
      <Unfinished outcome={outcome} runningTitle="Verifying every tick" retry={() => void survey(run)} />
    );
  const { verifiedTickCount, notices } = outcome.value;
  const summary = `${plural(verifiedTickCount, "tick")} re-simulated to the recorded hash. Open a second run to compare with it.`;
  return (
    <Empty icon={CircleCheck} title="The replay reproduces">
      {[summary, ...notices].join("\n")}
    </Empty>
  );
}

function Agreement({ besides }: { besides: string[] }): ReactNode {
  const outcome = useComparison((state) => state.divergence) ?? { state: "running" };
  if (outcome.state !== "done")
    return <Unfinished outcome={outcome} runningTitle="Comparing hashes" retry={() => void compareRuns()} />;
  const { comparedTickCount, notices } = outcome.value;
  const agreement = `The hashes are the same on all ${plural(comparedTickCount, "compared tick")}.`;
  return (
    <Empty
      icon={comparedTickCount ? CircleCheck : FileX}
      title={comparedTickCount ? "The runs agree" : "The runs have no tick in common"}
    >
      {[...(comparedTickCount > 0 ? [agreement] : []), ...notices, ...besides].join("\n")}
    </Empty>
  );
}

export function CausePanel(): ReactNode {
  const runs = useRuns((state) => state.runs);
  const explanation = useFindings((state) => state.explanation);
  const marks = useMarks();
  const faults = runs.flatMap((run, runIndex) => {
    const fault = faultOf(
      run,
      valueOf(marks[run.id]?.survey),
      runs.length > 1 ? `Run ${runLetter(runIndex)}: ` : "",
    );
    return fault ? { ...fault, runIndex } : [];
  });
  if (explanation && explanation.state !== "done") {
    return (
      <Unfinished outcome={explanation} runningTitle="Looking for the cause" retry={() => void explain()} />
    );
  }
  // Of two runs the question is whether they agree; only a line that threw comes before that.
  const first =
    explanation?.value ?? faults.find((fault) => runs.length === 1 || fault.source.stack.length > 0);
  const besides = [
    ...faults
      .filter((fault) => fault !== first)
      .map(({ label, tick = 0 }) => `${label} at tick ${formatCount(tick)}.`),
    ...runs.flatMap((run, runIndex) => {
      const outcome = marks[run.id]?.survey;
      return outcome?.state === "failed"
        ? `Run ${runLetter(runIndex)} could not be verified. ${outcome.message}`
        : [];
    }),
  ];
  if (!first) return runs.length > 1 ? <Agreement besides={besides} /> : <Health run={runs[0]} />;
  return <FindingView finding={{ ...first, notices: [...(first.notices ?? []), ...besides] }} />;
}
