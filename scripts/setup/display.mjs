import { spawn } from "node:child_process";
import { hasDisplay } from "../../host/desktop/machine.mjs";
import { SetupError } from "./programs.mjs";

/**
 * On Linux without a display, starts a virtual one and sets DISPLAY for the processes started afterwards.
 * @returns {Promise<() => void>} stops it
 */
export async function ensureDisplay() {
  if (hasDisplay()) return () => {};
  // Xvfb picks a free number, and writes it to the given descriptor once it is ready.
  const args = ["-displayfd", "1", "-screen", "0", "2048x1280x24", "-nolisten", "tcp", "-noreset"];
  const server = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  const number = await new Promise((resolve, reject) => {
    const fail = () => reject(new SetupError("There is no display, and Xvfb did not start. Install xvfb."));
    server.once("error", fail).once("exit", fail).stdout.once("data", resolve);
  });
  process.env.DISPLAY = `:${String(number).trim()}`;
  return () => void server.kill();
}
