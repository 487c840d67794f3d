import type { Sliced } from "../format/sliced.ts";

interface Job<Subject> {
  subject: Subject;
  work: Sliced;
  /** An estimate of what is left. */
  cost: number;
  ticksLeft: number;
}

/**
 * Jobs that are done in order, a few slices each tick. Each is due within some ticks, and the pace is the
 * lowest even one that has them all done in time. A game that makes more work therefore gets slower ticks,
 * and never a backlog that keeps growing. Work is counted, not timed, so a run always gives the same file.
 */
export class Backlog<Subject = undefined> {
  private jobs: Job<Subject>[] = [];

  get isEmpty(): boolean {
    return this.jobs.length === 0;
  }

  add(subject: Subject, work: Sliced, cost: number, dueInTicks: number): void {
    this.jobs.push({ subject, work, cost, ticksLeft: dueInTicks });
  }

  /** Takes out the jobs that pass the test, done in part or not, and gives their subjects. */
  remove(test: (subject: Subject) => boolean): Subject[] {
    const removed = this.jobs.filter(({ subject }) => test(subject));
    this.jobs = this.jobs.filter((job) => !removed.includes(job));
    return removed.map(({ subject }) => subject);
  }

  /** Counts a tick, and gives the work that it must do. */
  takeShare(): number {
    let total = 0;
    let share = 0;
    for (const job of this.jobs) {
      total += Math.max(0, job.cost);
      share = Math.max(share, total / Math.max(1, job.ticksLeft--));
    }
    return share;
  }

  /** Works until it has spent the budget or has no job left, and gives what it spent. */
  run(budget: number): number {
    let spent = 0;
    while (spent < budget && this.jobs.length > 0) {
      const [job] = this.jobs;
      const slice = job.work.next();
      if (slice.done) this.jobs.shift();
      else {
        spent += slice.value;
        job.cost -= slice.value;
      }
    }
    return spent;
  }
}
