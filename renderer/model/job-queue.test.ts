import { expect, test, vi } from "vitest";
import { JobQueue } from "./job-queue.ts";

test("queued jobs wait for one that was asked for, and then for their own queue alone", async () => {
  const jobs = new JobQueue();
  const started = new Map<string, () => void>();
  const endAsked = await jobs.admit(undefined);
  for (const name of ["verify A", "verify B", "count"])
    void jobs.admit(name.split(" ")[0]).then((end) => started.set(name, end));
  await Promise.resolve();
  expect(started.size).toBe(0);
  endAsked();
  await vi.waitFor(() => expect([...started.keys()]).toEqual(["verify A", "count"]));
  started.get("verify A")!();
  await vi.waitFor(() => expect(started.has("verify B")).toBe(true));
});
