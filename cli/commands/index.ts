import type { AnyCommand } from "../frame/command.ts";

/** In the order of `retick --help`. */
export const COMMANDS: readonly AnyCommand[] = [];
