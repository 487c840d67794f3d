import type { StackFrame, WhyAnchor, WhyBranch, WhyStep } from "retick";
import type { WhyView } from "../protocol/why.ts";
import { type JobStatus, valueOf } from "./jobs.ts";
import { latestOnly, Part } from "./part.ts";
import type { Session } from "./session.ts";

/** A condition is opened for a look, and may be opened further from there. */
const BRANCH_DEPTH = 3;
/** A step that is not selected shows this many of its conditions. */
const SHOWN_BRANCHES = 2;
const ROOT = "0";

/** One line of the Why panel: a step, a branch of one, or the rest of what fed one. */
export type WhyRow = {
  /** The way to it from the first step. */
  key: string;
  level: number;
  tick: number;
  source?: StackFrame;
  stack: StackFrame[];
  /** The answer that it is from. */
  view: WhyView;
  /** Undefined where nothing is under it. */
  isOpen?: boolean;
  /** What opening it asks for, and how far that has come. */
  anchor?: WhyAnchor;
  status?: JobStatus<WhyView>;
} & ({ type: "step" | "more"; step: WhyStep } | { type: "branch"; branch: WhyBranch });

interface WhyState {
  question?: { path: string; tick: number; runId: string };
  /** By the key of the row that asked for each. */
  answers: Record<string, JobStatus<WhyView>>;
  /** The rows that the user has opened or closed. */
  toggled: Record<string, boolean>;
  selected: string;
}

export function whyRowsOf({ answers, toggled, selected }: WhyState): WhyRow[] {
  const rows: WhyRow[] = [];
  const shown = new Set<WhyStep>();
  const addFeeds = (view: WhyView, step: WhyStep, key: string, level: number): void => {
    const moreKey = `${key}.more`;
    const status = answers[moreKey] as JobStatus<WhyView> | undefined;
    const whole = valueOf(status);
    if (whole?.steps.length) return addFeeds(whole, whole.steps[0], moreKey, level);
    for (const index of step.fedBy) addStep(view, view.steps[index], `${key}.${index}`, level);
    const { tick, source, stack, more: anchor } = step;
    if (anchor)
      rows.push({
        type: "more",
        key: moreKey,
        level,
        tick,
        source,
        stack,
        view,
        step,
        anchor,
        status,
        isOpen: false,
      });
  };
  const addStep = (view: WhyView, step: WhyStep, key: string, level: number): void => {
    const { tick, source, stack, branches, fedBy, more } = step;
    const isOpen =
      fedBy.length + branches.length > 0 || more ? (toggled[key] ?? !shown.has(step)) : undefined;
    shown.add(step);
    rows.push({ type: "step", key, level, tick, source, stack, view, step, isOpen });
    if (!isOpen) return;
    branches.forEach((branch, index) => {
      const branchKey = `${key}.branch${index}`;
      const status = answers[branchKey] as JobStatus<WhyView> | undefined;
      const isListed =
        selected === key ||
        selected.startsWith(`${key}.branch`) ||
        status ||
        (index < SHOWN_BRANCHES && branch.kind === "condition");
      if (!isListed) return;
      const opened = toggled[branchKey] ? valueOf(status) : undefined;
      const { anchor, source } = branch;
      const stack = valueOf(status)?.steps[0]?.stack ?? (source ? [source] : []);
      rows.push({
        type: "branch",
        key: branchKey,
        level: level + 1,
        tick,
        source,
        stack,
        view: valueOf(status) ?? view,
        branch,
        anchor,
        status,
        isOpen: Boolean(opened),
      });
      if (opened?.steps.length) addFeeds(opened, opened.steps[0], branchKey, level + 2);
    });
    addFeeds(view, step, key, level + 1);
  };
  const first = valueOf(answers[ROOT]);
  if (first?.steps.length) addStep(first, first.steps[0], ROOT, 0);
  return rows;
}

export const firstAnswerOf = ({ answers }: WhyState): JobStatus<WhyView> | undefined => answers[ROOT];

type Needs = "runs" | "playback" | "selection" | "preferences" | "jobs" | "source";

const EMPTY: WhyState = { question: undefined, answers: {}, toggled: {}, selected: ROOT };

/** The chain of writes that made a field's value, as far as the user has opened it. */
export class Why extends Part<WhyState, Needs> {
  readonly #asking = latestOnly();
  #signal = this.#asking();

  constructor(session: Pick<Session, Needs>) {
    super(session, EMPTY);
    const { runs } = session;
    runs.onShownChange(() => {
      if (runs.shown.some(({ id }) => id === this.state.question?.runId)) return;
      this.#asking();
      this.set(EMPTY);
    });
  }

  ask(path: string): Promise<void> {
    const { playback, selection, preferences } = this.session;
    const run = selection.activeRun;
    this.#signal = this.#asking();
    this.set({ ...EMPTY, question: { path, tick: playback.tickIn(run), runId: run.id } });
    preferences.showTab("why");
    return this.retry();
  }

  retry(): Promise<void> {
    return this.#fetch(ROOT);
  }

  /** Also moves the playhead to the row's tick. */
  select({ key, tick }: WhyRow): void {
    this.set({ selected: key });
    this.session.playback.seek(tick);
  }

  showInSource(row: WhyRow): void {
    this.set({ selected: row.key });
    if (row.source)
      this.session.source.show({ ...row.source, runId: this.state.question?.runId, tick: row.tick });
  }

  async toggle({ key, type, isOpen, anchor, status }: WhyRow): Promise<void> {
    this.set({ toggled: { ...this.state.toggled, [key]: !isOpen } });
    if (anchor && status?.state !== "done" && status?.state !== "running")
      await this.#fetch(key, anchor, type === "branch" ? BRANCH_DEPTH : undefined);
  }

  async #fetch(key: string, from?: WhyAnchor, depth?: number): Promise<void> {
    const { runs, jobs } = this.session;
    const { path, tick, runId } = this.state.question!;
    const run = runs.shown.find(({ id }) => id === runId)!;
    const signal = this.#signal;
    const put = (status: JobStatus<WhyView>): void =>
      this.set({ answers: { ...this.state.answers, [key]: status } });
    put({ state: "running" });
    const job = { label: `Tracing ${path}`, runs: [run], signal, keepsWorker: true };
    const status = await jobs.run(job, "why", { replay: run.source.ref, path, tick, from, depth });
    if (!signal.aborted) put(status);
  }
}
