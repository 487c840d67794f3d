/** Runs `task` one at a time. However many requests come in meanwhile, it runs just once more. */
export function coalesce(task: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;

  async function drain(): Promise<void> {
    running = true;
    try {
      // Lets the changes of one event gather into one run.
      await Promise.resolve();
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  }

  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
