import { afterAll, vi } from "vitest";

// The next test file may run in the same process.
afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs();
});
