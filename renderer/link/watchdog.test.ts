import { afterEach, expect, test, vi } from "vitest";
import { Watchdog } from "./watchdog.ts";

afterEach(() => void vi.useRealTimers());

test("it calls back after the limit has passed without a sign of life, and then ever more rarely", () => {
  vi.useFakeTimers();
  const onTimeout = vi.fn();
  const watchdog = new Watchdog(10, onTimeout);
  watchdog.start();
  vi.advanceTimersByTime(9000);
  watchdog.reset();
  vi.advanceTimersByTime(9000);
  // A further call to a silent worker is no sign of life.
  watchdog.start();
  expect(onTimeout).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  expect(onTimeout).toHaveBeenCalledOnce();
  vi.advanceTimersByTime(100_000);
  expect(onTimeout.mock.calls).toEqual([[10], [30], [90]]);
});
