// With more than two files open, a worker groups them all by their hashes. Each split is then explained by a job of its
// own: the one on screen at once, and the others one by one when nothing else runs. These are the steps of
// `explainMatch`, taken apart so that each answer shows as it comes.
import {
  conclude,
  type ConcludedSplit,
  type Conclusion,
  type Grouping,
  pairsToExplain,
  shortNames,
  type SplitPair,
} from "#internal";
import type { MatchRunRef, SplitFinding } from "../protocol/match.ts";
import type { Finding } from "../protocol/views.ts";
import { type JobStatus, valueOf } from "./jobs.ts";
import { latestOnly, onChange, Part } from "./part.ts";
import type { Run } from "./runs.ts";
import type { Session } from "./session.ts";

/** Each peer of a running game writes at its own time, and this gathers their writes into one pass. */
const REGROUP_MS = 500;

export interface MatchSplit extends ConcludedSplit {
  /** It stays the same for as long as the same runs split at the same tick. */
  key: string;
  finding: JobStatus<Finding>;
}

export interface MatchAnswer extends Conclusion {
  /** The ids of `runs`. */
  runIds: string[];
  splits: MatchSplit[];
}

interface MatchState {
  /** Absent unless more than two files were opened. */
  status?: JobStatus<MatchAnswer>;
  /** Tells apart the splits that have the same pair of runs. */
  chosenKey?: string;
}

/** One explanation to find. */
interface Question {
  key: string;
  pairs: SplitPair[];
}

interface Grouped {
  runs: Run[];
  grouping: Grouping;
  questions: Question[];
}

type Needs = "runs" | "playback" | "notes" | "dialogs" | "preferences" | "jobs";

function refsOf(runs: Run[]): MatchRunRef[] {
  const names = shortNames(runs.map(({ path, name }) => path ?? name));
  return runs.map(({ source }, at) => ({ name: names[at], replay: source.ref }));
}

/** Which of the open runs diverged from the others, when and why. */
export class Match extends Part<MatchState, Needs> {
  readonly #grouping = latestOnly();
  #grouped: Grouped | undefined;
  /** By the question's key. */
  readonly #findings = new Map<string, { status: JobStatus<SplitFinding>; stop: AbortController }>();
  /** What was on screen when the match opened. While it still is, the first split takes its place. */
  #firstView: string | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    const { runs, notes } = session;
    onChange(
      [runs],
      () => [runs.state.unopened.length, ...this.#members().map(({ id }) => id)],
      () => void this.group(),
    );
    runs.onShownChange(({ isFresh, tick }) => {
      this.#firstView = isFresh && tick === undefined ? this.#view() : undefined;
      this.#update();
    });
    onChange(
      [notes],
      () => [notes.state.ownPackages?.join()],
      () => {
        this.#keepFindings([]);
        this.#update();
      },
    );
  }

  /** The split whose two sides are shown as A and B. */
  get shownSplit(): MatchSplit | undefined {
    const answer = valueOf(this.state.status);
    const { shown } = this.session.runs;
    const splits = answer?.splits.filter(({ pair }) =>
      pair.every((run, side) => answer.runIds[run] === shown[side]?.id),
    );
    return splits?.find(({ key }) => key === this.state.chosenKey) ?? splits?.at(0);
  }

  /** Shows a run of the majority as A and one that diverged as B, at the tick of the split. */
  async show({ key, pair }: MatchSplit): Promise<void> {
    const { runs, playback, preferences } = this.session;
    const ids = pair.map((run) => valueOf(this.state.status)!.runIds[run]);
    this.set({ chosenKey: key });
    await runs.show(ids);
    const { shownSplit } = this;
    // Other files may have opened meanwhile.
    if (!shownSplit) return;
    playback.seek(shownSplit.tick);
    preferences.showTab("cause");
    this.#update();
  }

  explainAgain({ key }: MatchSplit): void {
    this.#explain(key, undefined);
    this.#update();
  }

  /** Groups the open files, and again whenever one of them has grown. */
  async group(): Promise<void> {
    const { runs, jobs } = this.session;
    const signal = this.#grouping();
    const members = this.#members();
    this.#grouped = undefined;
    this.set({ status: members.length > 0 ? { state: "running" } : undefined });
    if (members.length === 0) return this.#keepFindings([]);
    const onStatus = (status: JobStatus<Grouping>): void => {
      if (signal.aborted) return;
      if (status.state === "done") return this.#takeIn(this.#members(), status.value);
      this.#grouped = undefined;
      this.set({ status });
    };
    await jobs.follow(
      { label: "Comparing all runs", runs: members.map((run) => ({ ...run, signal })), pauseMs: REGROUP_MS },
      "groupMatch",
      { runs: refsOf(members), unopened: runs.state.unopened.map(({ error }) => error) },
      { onStatus },
    );
  }

  /** A run that the app made is not a peer, and a file that is open twice must not count twice towards a majority. */
  #members(): Run[] {
    const { all, unopened } = this.session.runs.state;
    const files = all.filter(
      ({ fileId, path }, at) =>
        fileId !== undefined && (path === undefined || all.findIndex((run) => run.path === path) === at),
    );
    return files.length > 1 && files.length + unopened.length > 2 ? files : [];
  }

  #view(): string {
    const { runs, playback } = this.session;
    return String([playback.tick, playback.state.direction, ...runs.shown.map(({ id }) => id)]);
  }

  #takeIn(runs: Run[], grouping: Grouping): void {
    const questions = pairsToExplain(grouping).map((pairs, at) => {
      const [{ runs: listed, from, to }] = pairs;
      const key = String([
        listed.map((run) => [run, runs[run].id, grouping.runs[run].hasCode]),
        from,
        to,
        grouping.splits[at]?.tick,
      ]);
      return { key, pairs };
    });
    this.#grouped = { runs, grouping, questions };
    this.#keepFindings(questions.map(({ key }) => key));
    this.#update();
  }

  #keepFindings(keys: string[]): void {
    for (const [key, { stop }] of this.#findings) {
      if (keys.includes(key)) continue;
      stop.abort();
      this.#findings.delete(key);
    }
  }

  /** Publishes the answer as far as it has come, and starts the explanations that are due. */
  #update(): void {
    if (!this.#grouped) return;
    const { runs, grouping, questions } = this.#grouped;
    const statuses = questions.map(({ key }) => this.#findings.get(key)?.status);
    const conclusion = conclude(grouping, statuses.map(valueOf));
    // The user has cancelled one, so the others wait until they are shown.
    const isHalted = statuses.some((status) => status?.state === "cancelled");
    const splits = conclusion.splits.map((split): MatchSplit => {
      const status = statuses[split.outcomeIndex] ?? { state: isHalted ? "cancelled" : "running" };
      const finding = status.state === "done" ? { ...status, value: status.value.finding } : status;
      return { ...split, key: questions[split.outcomeIndex].key, finding };
    });
    const value = { ...conclusion, splits, runIds: runs.map(({ id }) => id) };
    const before = this.shownSplit;
    this.set({ status: { state: "done", value } });
    // Between sparse hashes, the explanation finds the exact tick. A playhead that was left at the split goes there.
    const { playback } = this.session;
    const now = this.shownSplit;
    if (now && now.key === before?.key && now.tick !== before.tick && playback.tick === before.tick)
      playback.seek(now.tick);

    if (splits.length > 0 && this.#firstView === this.#view() && !this.session.dialogs.isBusy) {
      this.#firstView = undefined;
      return void this.show(splits[0]);
    }
    const shownKey = now?.key;
    const next = questions.find(({ key }) => !this.#findings.has(key));
    if (shownKey !== undefined && !this.#findings.has(shownKey)) {
      this.#explain(shownKey, undefined);
      return this.#update();
    }
    if (next && !isHalted && !statuses.some((status) => status?.state === "running"))
      this.#explain(next.key, "split");
  }

  #explain(key: string, queue: string | undefined): void {
    const { runs, questions } = this.#grouped!;
    const { pairs } = questions.find((question) => question.key === key)!;
    const entry = { status: { state: "running" } as JobStatus<SplitFinding>, stop: new AbortController() };
    const { signal } = entry.stop;
    const listed = [...new Set(pairs.flatMap((pair) => pair.runs))].map((run) => ({ ...runs[run], signal }));
    const job = { label: `Explaining ${listed[1].name}`, runs: listed, queue };
    this.#findings.set(key, entry);
    void this.session.jobs.run(job, "explainSplit", { runs: refsOf(runs), pairs }).then((status) => {
      entry.status = status;
      if (!signal.aborted) this.#update();
    });
  }
}
