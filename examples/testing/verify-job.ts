import { Replay, verifyReplay } from "retick";

/** For `runOnEngine`, which carries JSON. */
export default async (bytes: number[]): Promise<unknown> =>
  verifyReplay(await Replay.open(Uint8Array.from(bytes)));
