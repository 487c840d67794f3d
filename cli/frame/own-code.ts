import { isTrustedReplay } from "../engines/trust.ts";
import type { Call } from "./call.ts";
import type { Session } from "./session.ts";

/** `--sim` puts a session on V8, where the replays' own code may run beside it only if it is trusted too. */
export async function mayRunOwnCode(call: Call, { replays }: Session): Promise<boolean> {
  return call.options.trust === true || (await Promise.all(replays.map(isTrustedReplay))).every(Boolean);
}
