import { afterEach, expect, test, vi } from "vitest";
import { Watchdog } from "./watchdog.ts";

afterEach(() => void vi.useRealTimers());

test("it barks once, after the limit has passed without a sign of life", () => {
  vi.useFakeTimers();
  const bark = vi.fn();
  const watchdog = new Watchdog(10, bark);
  watchdog.start();
  vi.advanceTimersByTime(9000);
  watchdog.feed();
  vi.advanceTimersByTime(9000);
  // A further call to a silent worker is no sign of life.
  watchdog.start();
  expect(bark).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  expect(bark).toHaveBeenCalledOnce();
  vi.advanceTimersByTime(60_000);
  expect(bark).toHaveBeenCalledOnce();
});
