import { decodeInert } from "retick";
import type { ConsoleMessage } from "../../protocol/logs.ts";
import { firstLineOf, formatMessage } from "../console/format.ts";
import { loggedValues } from "./logged-values.ts";

const MAX_SHOWN_VALUES = 20;

export function addLogged({ key, messages }: { key: string; messages: ConsoleMessage[] }): void {
  loggedValues.add(key, messages);
}

export function removeLogged({ key }: { key: string }): void {
  loggedValues.remove(key);
}

/** A log line's values in one tick, as one line of text. */
export function loggedText({ key, tick }: { key: string; tick: number }): string | undefined {
  const messages = loggedValues.inTick(key, tick);
  const texts = messages
    .slice(0, MAX_SHOWN_VALUES)
    .map(({ values }) => firstLineOf(formatMessage(decodeInert(values) as unknown[]))[0].text);
  return messages.length === 0
    ? undefined
    : [...texts, ...(messages.length > texts.length ? ["…"] : [])].join(" · ");
}
