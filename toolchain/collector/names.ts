/*
 * A match's or a peer's name may be any text. It becomes a file name that means the same on every system, by escaping
 * as in an address, so two names never become one. The escapes leave `~` free for numbering duplicates.
 */
import { Refusal } from "./refusal.ts";

/** File systems take 255, and a suffix and an extension follow. */
const MAX_NAME_BYTES = 200;
const UNSAFE = /[^\p{L}\p{M}\p{N}_.-]|\p{Default_Ignorable_Code_Point}|^[.-]|\.$/gu;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³])(\.|$)/i;

const escape = (text: string): string =>
  Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");

export function fileNameOf(name: string | null, what: "match" | "peer"): string {
  if (!name) throw new Refusal(400, `The request has no ${what} name.`);
  const escaped = name.normalize().replace(UNSAFE, escape);
  if (Buffer.byteLength(escaped) > MAX_NAME_BYTES)
    throw new Refusal(
      400,
      `The ${what}'s name is longer than ${MAX_NAME_BYTES} bytes. Choose a shorter one.`,
    );
  return WINDOWS_DEVICE.test(escaped) ? escape(escaped[0]) + escaped.slice(1) : escaped;
}

/** The same for names that macOS or Windows takes for one. */
export const foldName = (name: string): string => name.normalize().toLowerCase().toUpperCase();

/** `p1`, `p1~2`, `p1~3` and so on. */
export function* numberedNames(name: string): Generator<string, never> {
  yield name;
  for (let count = 2; ; count++) yield `${name}~${count}`;
}
