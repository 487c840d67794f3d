import { Replay } from "../../index.ts";
import { allRecords } from "./games.ts";

/** Reads every part of a file, so that damage anywhere shows. */
export async function readAll(file, options?) {
  const replay = await Replay.open(file, options);
  const records = await allRecords(replay);
  const states = [];
  for (let tick = replay.recordedTickAfter(-1); tick !== undefined; tick = replay.recordedTickAfter(tick))
    states.push(await replay.recordedState(tick));
  return {
    replay,
    records,
    states,
    code: await replay.code(),
    assets: await replay.assets(),
    setup: await replay.setupAmbient(),
  };
}
