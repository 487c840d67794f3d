import { bundleRuntime, defineSimulation, loadSimulation, Replay, startRecording } from "../../index.ts";

globalThis.__retickTestRuntime = bundleRuntime;

/** A bundle written by hand. `source` declares `simulation`; its other variables are module state. */
export function bundleOf(source) {
  const code = `(async function (retickHost) { "use strict"; retickHost.begin(__retickTestRuntime);\n${source}\nretickHost.provide(simulation); })`;
  return { code, hash: `hash of ${source}` };
}

/** Uses the generator, the input, Math, a clock, events, a Map and shared objects. */
export const herd = defineSimulation({
  name: "herd",
  init: ({ random }) => {
    const animals = [1, 2, 3].map((id) => ({ id, x: random.nextFloat() }));
    return { animals, leader: animals[0], fed: new Map(), nextId: 4 };
  },
  step(state, { tick, input, random, emit }) {
    for (const animal of state.animals) animal.x += Math.sin(animal.x + tick) + (input?.push ?? 0);
    if (random.nextFloat() < 0.1) {
      state.animals.push({ id: state.nextId++, x: 0 });
      emit("born", { tick });
    }
    if (state.animals.length > 6) state.leader = state.animals.splice(0, 2)[1];
    state.fed.set(tick % 5, state.leader.id);
  },
  draw(state, scene) {
    for (const animal of state.animals) scene.circle(animal.x, 0, 1, { of: animal });
  },
});

export const pushAt = (tick) => ({ push: Math.floor(tick / 20) % 3 });

/** Records a simulation or a bundle, and gives the file with the hash and the encoded state of every tick. */
export async function record(code, tickCount, { input = pushAt, before, ...options } = {}) {
  const run = await startRecording("step" in code ? code : await loadSimulation(code), options);
  const hashes = [run.hash];
  for (let tick = 1; tick <= tickCount; tick++) {
    before?.(run, tick);
    run.step(input(tick));
    hashes.push(run.hash);
  }
  const bytes = await run.finish();
  return { bytes, hashes, run, replay: bytes && (await Replay.open(bytes)) };
}

export async function allRecords(replay) {
  const records = [];
  for await (const batch of replay.records()) records.push(...batch);
  return records;
}

export function memorySink() {
  const parts = [];
  return {
    parts,
    write: (bytes) => void parts.push(bytes),
    bytes: () => new Uint8Array(Buffer.concat(parts)),
  };
}
