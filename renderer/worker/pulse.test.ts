import { expect, test, vi } from "vitest";
import { evaluatorWith, pulse } from "./pulse.ts";

function provided(source: string, onStep: () => void) {
  const provide = vi.fn();
  const runModules = evaluatorWith(onStep)(`(host) => host.provide(${source})`, "bundle.js");
  (runModules as (host: object) => void)({ provide });
  return provide.mock.calls[0][0];
}

test.each([
  "{ size: 2, step() { return this.size; } }",
  "Object.freeze({ size: 2, step() { return this.size; } })",
])("each step of %s is noticed, and keeps its receiver and its text", (source) => {
  const onStep = vi.fn();
  const simulation = provided(source, onStep);
  expect([simulation.step(), simulation.step()]).toEqual([2, 2]);
  expect(onStep).toHaveBeenCalledTimes(2);
  expect(String(simulation.step)).toBe("step() { return this.size; }");
});

test("every slow step beats, and quick ones seldom", () => {
  for (const [stepMs, beatCount] of [
    [200, 64],
    [1, 1],
  ]) {
    let clockMs = 0;
    const beat = vi.fn();
    const onStep = pulse(beat, () => clockMs);
    for (let tick = 0; tick < 64; tick++, clockMs += stepMs) onStep();
    expect(beat).toHaveBeenCalledTimes(beatCount);
  }
});

test("a loop that steps without end falls silent, and batches do not", async () => {
  let clockMs = 0;
  const beat = vi.fn();
  const onStep = pulse(beat, () => (clockMs += 200));
  for (let count = 0; count < 10_000; count++) onStep();
  beat.mockClear();
  onStep();
  expect(beat).not.toHaveBeenCalled();
  await Promise.resolve();
  onStep();
  expect(beat).toHaveBeenCalledOnce();
});
