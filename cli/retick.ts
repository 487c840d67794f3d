#!/usr/bin/env node
import { COMMANDS } from "./commands/index.ts";
import { runProgram } from "./program/program.ts";

// Exiting ends the timers that a simulation left running. No output is lost: all of it is written at once.
process.exit(await runProgram(COMMANDS, process.argv));
