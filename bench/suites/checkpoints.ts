// Going back in a game that no snapshot restores: the planck example, which has no `save` or `load`.
import { loadSimulation, Player, Random, Replay, startRecording, verifyReplay } from "retick";
import { bundleExample } from "../../scripts/samples/examples.ts";
import { formatBytes, formatMs, formatRatio, measureAsync, type Row, sink } from "../measure.ts";
import { retainedBytes } from "../workloads/process.ts";

const TICK_COUNT = 7200;
const SEEK_COUNT = 60;
const STEP_BACK_COUNT = 500;

async function percentileOf(count: number, move: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < count) times.push(await measureAsync(move, 1));
  return times.sort((a, b) => a - b)[Math.floor(0.95 * count)];
}

export default async (): Promise<Row[]> => {
  const run = await startRecording(await loadSimulation(await bundleExample("planck.ts")), { seed: 1 });
  while (run.tick < TICK_COUNT) run.step(run.botInput());
  const replay = await Replay.open(await run.finish());
  const verifyMs = await measureAsync(() => verifyReplay(replay), 1);

  const bytesBefore = retainedBytes();
  const player = await Player.open(replay, { liveState: false, draw: true });
  const passMs = await measureAsync(() => player.seek(TICK_COUNT), 1);
  const heldBytes = retainedBytes() - bytesBefore;
  const random = new Random(1);
  const seekMs = await percentileOf(SEEK_COUNT, () => player.seek(random.nextInt(TICK_COUNT)));
  await player.seek(TICK_COUNT);
  const stepBackMs = await percentileOf(STEP_BACK_COUNT, () => player.stepBack());
  if (player.frame.notices.length > 0) throw new Error(player.frame.notices.join(" "));
  sink.value = player;

  const peer = `verifying from tick 0: ${formatMs(verifyMs)}`;
  return [
    {
      work: "The first pass over two minutes of planck, with rewriting",
      ours: `${formatMs(passMs)}, ${formatRatio(passMs / verifyMs)} the time`,
      ...{ peer, target: "at most 1.5×", met: passMs <= 1.5 * verifyMs },
    },
    {
      work: "Far seek after it",
      ours: `${formatMs(seekMs)} at the 95th percentile`,
      ...{ peer, target: "100 ms", met: seekMs <= 100 },
    },
    {
      work: "Step back, in the library",
      ours: `${formatMs(stepBackMs)} at the 95th percentile`,
      ...{ peer, target: "16 ms", met: stepBackMs <= 16 },
    },
    {
      work: "Memory of the player with its checkpoints",
      ours: formatBytes(heldBytes),
      ...{ peer: "", target: "512 MB", met: heldBytes <= 512e6 },
    },
  ];
};
