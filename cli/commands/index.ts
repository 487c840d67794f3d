import type { AnyCommand } from "../frame/command.ts";
import { openCommand } from "./open.ts";

/** In the order of `retick --help`. */
export const COMMANDS: readonly AnyCommand[] = [openCommand];
