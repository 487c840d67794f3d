import { defineSimulation } from "retick";

interface Bee {
  id: number;
  name: string;
  pos: { x: number; y: number };
  nectar: number;
}

interface Hive {
  honey: number;
  wind: number;
  bees: Bee[];
}

/** Each is the tick at which a planted fault strikes. */
export interface Faults {
  gustAt?: number;
  throwAt?: number;
  /** These strike only in the app's worker, so that the run can be recorded. */
  hangAt?: number;
  crashAt?: number;
  strayAt?: number;
}

const IN_WORKER = "WorkerGlobalScope" in globalThis;

function harvest(hive: Hive, boost: number): void {
  hive.honey += 1 + boost;
}

function strike(hive: Hive, faults: Faults, tick: number): void {
  if (tick === faults.gustAt) hive.wind = Math.random() / 1000;
  if (tick === faults.throwAt) throw new Error("the queen has left");
  if (!IN_WORKER) return;
  while (tick === faults.hangAt) hive.wind++;
  if (tick === faults.crashAt) queueMicrotask(() => harvest(undefined as never, 0));
  if (tick === faults.strayAt) hive.honey += 100;
}

export default defineSimulation<Hive, { boost: number }, Faults>({
  name: "hive",
  init: () => ({
    honey: 0,
    wind: 0,
    bees: Array.from({ length: 40 }, (_, index) => ({
      id: index + 1,
      name: `bee-${index + 1}`,
      pos: { x: 20 + (index % 4) * 30, y: 15 + Math.floor(index / 4) * 30 },
      nectar: (index * 7) % 40,
    })),
  }),
  step(hive, ctx) {
    strike(hive, ctx.config, ctx.tick);
    for (const bee of hive.bees) bee.pos.x += bee.id <= 3 ? 0.5 + hive.wind : 0.5;
    if (ctx.tick % 50 === 0) {
      harvest(hive, ctx.input.boost);
      ctx.emit("harvest", { honey: hive.honey });
      console.log("honey is now", hive.honey);
    }
    if (ctx.tick === 75) ctx.emit("swarm");
  },
  bot: ({ tick }) => ({ boost: tick >= 200 && tick < 210 ? 2 : 0 }),
  invariants: { "the comb has room": (hive) => hive.honey < 8 },
  draw(hive, scene) {
    scene.view(0, 0, 300, 300, { background: "#000000" });
    for (const bee of hive.bees) scene.circle(bee.pos.x, bee.pos.y, 6, { fill: "#00c000", of: bee });
  },
});
