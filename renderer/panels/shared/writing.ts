import { formatCount } from "../../format.ts";
import type { Writing } from "../../model/live.ts";
import type { Run } from "../../model/runs.ts";

export interface FileRemark {
  tag: string;
  text: string;
  isWarning: boolean;
}

const WRITTEN_AT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** The tag for a file that has no end marker. There is none until it is known whether a game still writes it. */
export function remarkOnFile({ info, fileId }: Run, writing: Writing | undefined): FileRemark | undefined {
  const warning = (tag: string, text: string): FileRemark => ({ tag, text, isWarning: true });
  if (!info.damage) return undefined;
  if (info.corrupt) return warning("damaged", info.damage);
  if (writing?.error) return warning("not followed", `New ticks are no longer read. ${writing.error}`);
  if (fileId === undefined || writing?.status === "ended") return warning("incomplete", info.damage);
  const whole = `Ticks ${formatCount(info.firstTick)} to ${formatCount(info.lastTick)} can be read`;
  if (writing?.isReplaced)
    return warning(
      "replaced",
      `A newer recording has replaced this file, which has no end marker. ${whole}.`,
    );
  if (writing?.status === "quiet")
    return warning(
      writing.hasGrown ? "paused or ended" : "incomplete",
      `The replay has no end marker, and was last written on ${WRITTEN_AT.format(writing.writtenMs)}. ${whole}. ` +
        "If the game is paused, more ticks will follow. If it has ended, any later ticks are lost.",
    );
  return writing?.hasGrown
    ? { tag: "live", text: "The game is writing this file.", isWarning: false }
    : undefined;
}
