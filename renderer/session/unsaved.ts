import { create } from "zustand";
import { openRuns, useRuns, type Run } from "../stores/runs.ts";

export interface UnsavedQuestion {
  run: Run;
  /** True once the run is saved or given up. */
  answer(mayClose: boolean): void;
}

export const useUnsavedQuestion = create<{ question?: UnsavedQuestion }>(() => ({}));

function ask(run: Run): Promise<boolean> {
  return new Promise((resolve) => {
    function answer(mayClose: boolean): void {
      if (useUnsavedQuestion.getState().question?.answer === answer)
        useUnsavedQuestion.setState({ question: undefined });
      resolve(mayClose);
    }
    useUnsavedQuestion.setState({ question: { run, answer } });
  });
}

/** Asks about each unsaved run. A question that is still open is withdrawn, since its change is out of date. */
export async function mayClose(runs: Run[]): Promise<boolean> {
  useUnsavedQuestion.getState().question?.answer(false);
  for (const run of runs) if (run.isUnsaved && !(await ask(run))) return false;
  return true;
}

/** Makes the browser, or the desktop app, ask before the page goes. */
export function guardUnload(): void {
  const object = (event: Event): void => event.preventDefault();
  useRuns.subscribe(() => {
    if (openRuns().some((run) => run.isUnsaved)) addEventListener("beforeunload", object);
    else removeEventListener("beforeunload", object);
  });
}
