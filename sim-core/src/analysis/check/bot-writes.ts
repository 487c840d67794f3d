import { diffStates } from "../../diff/index.ts";
import { Replay } from "../../replay/index.ts";
import { startDerivedRecording } from "../../replay/recording/start.ts";
import { loadSimulation, shownStateOf } from "../../simulation/index.ts";
import { outsideCulprits } from "../explain/outside-write.ts";
import { changesOf } from "../explain/wording.ts";
import type { Observation } from "./finding.ts";
import { type FirstRun, playBot, type PlayPlan } from "./first-run.ts";

const REMEDY =
  "`bot` must not change the state. Copy a list before sorting it, and draw from the `random` that it is given.";

/** The first tick before which something wrote to the state or drew from its generator. */
async function findWriteTick(replay: Replay): Promise<number | undefined> {
  for await (const records of replay.records(replay.firstTick)) {
    for (const { tick, write, marks } of records) {
      if (write) return tick;
      if (marks.some(({ kind }) => kind === "write")) return tick + 1;
    }
  }
  return undefined;
}

/** The bot is the game's only code that runs between the steps of a check. The guard shows where it writes. */
export async function botObservations(
  { bundle, replay, simulation }: FirstRun,
  plan: PlayPlan,
): Promise<Observation[]> {
  const tick = simulation.bot && (await findWriteTick(replay));
  if (!tick || tick > replay.lastTick) return [];
  const { seed, config, assets, readAsset } = plan;
  const run = await startDerivedRecording(await loadSimulation(bundle), {
    seed,
    config,
    assets,
    readAsset,
    guard: true,
  });
  const guarded = await playBot(run, { ...plan, tickCount: tick })
    .then(
      () => run.finish(),
      () => run.finish(),
    )
    .then((bytes) => Replay.open(bytes));
  const write = guarded.lastTick >= tick ? (await guarded.record(tick)).write : undefined;
  if (!write) return [];
  const { paths } = changesOf(diffStates(shownStateOf(write.before), shownStateOf(write.after)));
  const culprits = await outsideCulprits(guarded, tick, paths, bundle);
  const [{ stack = [], excerpt } = {}] = culprits;
  const message = `\`bot\` changes the game: it wrote ${paths[0] ?? "to the state"} before tick ${tick}, and a replay does not repeat that write.`;
  return [
    { kind: "side-effect", tick, paths, source: stack[0], stack, excerpt, culprits, message, remedy: REMEDY },
  ];
}
