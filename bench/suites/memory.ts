// What it takes to be able to go back to any tick of one minute of 1,000 moving units.
import { instrument } from "@redux-devtools/instrument";
import { legacy_createStore as createStore } from "redux";
import { Player, Random, startRecording } from "retick";
import { formatBytes, formatRatio, type Row, sink } from "../measure.ts";
import { makeUnits, type Unit } from "../workloads/moving-units.ts";
import { retainedBytes } from "../workloads/process.ts";
import { loadMovingUnits, TICKS_PER_MINUTE } from "../workloads/record-units.ts";

const UNIT_COUNT = 1000;

async function bytesHeldBy(build: () => unknown): Promise<number> {
  sink.value = undefined;
  const before = retainedBytes();
  sink.value = await build();
  return retainedBytes() - before;
}

/** The reducer shares all that does not change, which is the least that Redux can hold. */
function reduxHistory(): unknown {
  const move = (units: Unit[] = makeUnits(UNIT_COUNT, new Random(1))): Unit[] =>
    units.map((unit) => ({ ...unit, pos: { x: unit.pos.x + unit.vel.x, y: unit.pos.y + unit.vel.y } }));
  const store = createStore(move, instrument());
  for (let tick = 0; tick < TICKS_PER_MINUTE; tick++) store.dispatch({ type: "tick" });
  return store;
}

export default async (): Promise<Row[]> => {
  const simulation = await loadMovingUnits();
  let file = new Uint8Array();
  const recordingBytes = await bytesHeldBy(async () => {
    const run = await startRecording(simulation, { config: { unitCount: UNIT_COUNT } });
    while (run.tick < TICKS_PER_MINUTE) run.step(run.botInput());
    file = run.bytes();
    return run;
  });
  const playerBytes = await bytesHeldBy(async () => {
    const player = await Player.open(file.slice(), { tick: TICKS_PER_MINUTE });
    while (player.tick > 0) await player.stepBack();
    return player;
  });
  const reduxBytes = await bytesHeldBy(reduxHistory);
  const row = (work: string, bytes: number): Row => ({
    work,
    ours: `${formatBytes(bytes)} (${formatRatio(reduxBytes / bytes)} less)`,
    peer: `Redux DevTools' instrument: ${formatBytes(reduxBytes)}`,
    target: "20× less",
    met: reduxBytes / bytes >= 20,
  });
  return [
    row("Memory, recording 1,000 units for one minute", recordingBytes),
    row("Memory, a player that has stepped back through it all", playerBytes),
  ];
};
