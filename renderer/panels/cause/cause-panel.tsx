import type { Differences } from "#internal";
import { CircleCheck, CircleHelp, FileX } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount, plural, runLetter } from "../../format.ts";
import { valueOf } from "../../model/jobs.ts";
import { borrowedCodeOf, runsOnOtherBuild } from "../../model/loans.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { Finding, Verification } from "../../protocol/views.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { FindingView } from "./finding-view.tsx";

const MAX_LISTED_INVARIANTS = 20;

/** A step that threw, or else the broken invariants. */
function faultOf(run: ShownRun, verification: Verification | undefined, prefix: string): Finding | undefined {
  const { info } = run;
  const error = info.failure ?? verification?.error;
  const broken = (verification?.brokenInvariants ?? []).slice(0, MAX_LISTED_INVARIANTS);
  const sentences = broken.map(
    ({ name, firstTick, lastTick }) =>
      `The invariant \`${name}\` is broken ${firstTick === lastTick ? "at" : `from tick ${formatCount(firstTick)} to`} tick ${formatCount(lastTick)}.`,
  );
  if (error) {
    const input = info.failure ? [`The input of that step was \`${info.failure.input}\`.`] : [];
    const { tick, source, message } = error;
    return {
      label: prefix + (runsOnOtherBuild(run) && !info.failure ? "The borrowed code threw" : "The step threw"),
      tick,
      source,
      sentences: [message, ...input, ...sentences],
      remedyCode: info.failure ? undefined : verification?.error?.remedyCode,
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

/** A verdict on a running game holds only for the ticks that it has written. */
function useSoFar(): string {
  const runs = useShownRuns();
  return usePart(session.live, () => (runs.some((run) => session.live.isRunning(run)) ? " so far" : ""));
}

function Health({ run }: { run: ShownRun }): ReactNode {
  const soFar = useSoFar();
  const status = usePart(session.scans, (scans) => scans[run.id]?.verification);
  if (run.info.dumpedRanges) {
    return (
      <Empty icon={FileX} title="This replay was imported from a dump">
        It cannot be simulated or verified. Open another dump or a recorded run beside it to compare the two.
      </Empty>
    );
  }
  if (!status) {
    return (
      <Empty icon={FileX} title="This replay has no code">
        You can see its inputs, events and recorded states, but it cannot be simulated or verified. If you
        compare it with another run of the same game, it borrows that run's code.
      </Empty>
    );
  }
  if (status.state !== "done")
    return (
      <Unfinished
        status={status}
        runningTitle="Verifying every tick"
        retry={() => void session.scans.verify(run)}
      />
    );
  const { verifiedTickCount, notices } = status.value;
  const summary = `${plural(verifiedTickCount, "tick")} re-simulated and matched the recorded hashes. To compare this run with another, choose "Compare with…".`;
  return (
    <Empty icon={CircleCheck} title={`The replay reproduces${soFar}`}>
      {[summary, ...notices, borrowedCodeOf(run)?.notice].filter(Boolean).join("\n")}
    </Empty>
  );
}

/** With more runs open, it must not read as if it held for them all. */
function titleOf({ verdict, isIdentical, comparableRanges }: Differences, isOfMore: boolean): string {
  if (verdict === "same" && isOfMore)
    return isIdentical ? "A and B agree" : "The compared ticks of A and B agree";
  if (verdict === "same") return isIdentical ? "The runs agree" : "The compared ticks agree";
  return comparableRanges.length > 0 ? "Nothing was compared" : "The runs have no tick in common";
}

function Agreement({ besides }: { besides: string[] }): ReactNode {
  const soFar = useSoFar();
  const status = usePart(session.comparison, (state) => state.differences) ?? { state: "running" };
  const isOfMore = usePart(session.runs, ({ all, unopened }) => all.length + unopened.length > 2);
  if (status.state !== "done")
    return (
      <Unfinished
        status={status}
        runningTitle="Comparing the runs"
        retry={() => void session.comparison.compare()}
      />
    );
  const { verdict, isIdentical, comparedTickCount, caveats, notices } = status.value;
  const agreement = `The hashes are the same on all ${plural(comparedTickCount, "compared tick")}.`;
  return (
    <Empty icon={isIdentical ? CircleCheck : CircleHelp} title={titleOf(status.value, isOfMore) + soFar}>
      {[...(verdict === "same" ? [agreement] : []), ...caveats, ...notices, ...besides].join("\n")}
    </Empty>
  );
}

export function CausePanel(): ReactNode {
  const runs = useShownRuns();
  const ofPair = usePart(session.comparison, (state) => state.explanation);
  usePart(session.match);
  const split = session.match.shownSplit;
  const explanation = split?.finding ?? ofPair;
  const scans = usePart(session.scans);
  const faults = runs.flatMap((run, runIndex) => {
    const fault = faultOf(
      run,
      valueOf(scans[run.id]?.verification),
      runs.length > 1 ? `Run ${runLetter(runIndex)}: ` : "",
    );
    return fault ? { ...fault, runIndex } : [];
  });
  if (explanation && explanation.state !== "done") {
    return (
      <Unfinished
        status={explanation}
        runningTitle="Looking for the cause"
        retry={() => (split ? session.match.explainAgain(split) : void session.comparison.explain())}
      />
    );
  }
  // Of two runs the question is whether they agree; only a line that threw comes before that.
  const shown = faults.filter((fault) => runs.length === 1 || fault.source.stack.length > 0);
  // Where both threw, but not the same, B is the one of interest: it is the branch, or the run on changed code.
  const first =
    explanation?.value ?? shown.find(({ sentences }) => sentences[0] === shown.at(-1)!.sentences[0]);
  const besides = [
    ...faults
      // The explanation has its own notice for an error that was recorded.
      .filter((fault) => fault !== first && !(explanation?.value && runs[fault.runIndex].info.failure))
      .map(
        ({ label, tick = 0, sentences: [what] }) =>
          `${label} at tick ${formatCount(tick)}${explanation || what === first?.sentences[0] ? "." : `. ${what}`}`,
      ),
    ...runs.flatMap((run, runIndex) => {
      const status = scans[run.id]?.verification;
      return status?.state === "failed"
        ? `Run ${runLetter(runIndex)} could not be verified. ${status.message}`
        : [];
    }),
  ];
  if (!first) return runs.length > 1 ? <Agreement besides={besides} /> : <Health run={runs[0]} />;
  const notices = [...(first.notices ?? []), ...besides];
  return <FindingView finding={{ ...first, notices }} headline={split?.headline} />;
}
