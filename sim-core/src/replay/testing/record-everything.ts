import { defineSimulation, startRecording } from "../../index.ts";

export const busy = defineSimulation({
  name: "busy",
  init: ({ random }) => ({
    x: 0.5,
    cells: new Uint8Array(100_000).map(() => random.nextU32() & 7),
    seen: new Map(),
  }),
  step(state, { tick, input, emit }) {
    if (input === "throw") throw new RangeError("bad input");
    state.x += Math.sin(state.x) + Math.random() + (Date.now() % 7) + input;
    state.cells[tick]++;
    state.seen.set(tick % 3, new Date(tick));
    emit("moved", { tick });
  },
});

/** Takes every path of the recorder, and gives the files as lists of bytes, to pass through JSON. */
export default async function recordEverything() {
  const files = [];
  for (const options of [
    { hashEvery: 7 },
    { states: "all", keepLast: { minutes: 0.02 } },
    { states: { last: 9 } },
  ]) {
    const bytes = [];
    const run = await startRecording(busy, {
      ...options,
      keyframeEvery: 64,
      assets: { level: "é" },
      sink: (part) => part.forEach((byte) => bytes.push(byte)),
      onSinkError: (error) => files.push(String(error.cause)),
    });
    while (run.tick < 90) run.step(1);
    run.rollback(70);
    run.confirm(70);
    while (run.tick < 200) run.step(2);
    run.flagDesync();
    try {
      run.step("throw");
    } catch {
      await run.finish();
    }
    files.push(bytes);
  }
  return files;
}
