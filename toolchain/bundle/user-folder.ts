import { homedir } from "node:os";
import { join } from "node:path";

/** Where Retick keeps what it remembers for this user. It may not exist yet. */
export function userFolder(): string {
  const { RETICK_HOME, XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  return RETICK_HOME || join(XDG_STATE_HOME || LOCALAPPDATA || join(homedir(), ".local", "state"), "retick");
}
