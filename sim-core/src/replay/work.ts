import { RetickError } from "../errors.ts";

/** Progress and cancelling for long work. */
export interface WorkOptions {
  signal?: { readonly aborted: boolean };
  /** Called often. The work waits for a promise that it returns, which lets a host handle messages. */
  onProgress?(done: number, total: number): unknown;
}

export async function reportProgress(
  work: WorkOptions | undefined,
  done: number,
  total: number,
): Promise<void> {
  await work?.onProgress?.(done, total);
  if (work?.signal?.aborted) throw new RetickError("cancelled", "The work was cancelled.");
}

/** Gives a function that runs tasks one after another, in the order of the calls. */
export function serialQueue(): <Result>(task: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => undefined);
    return result;
  };
}
