import { app } from "electron";

/** Whether a debugger or a test driver started the app. */
export function isDriven(): boolean {
  return ["remote-debugging-port", "remote-debugging-pipe"].some((name) => app.commandLine.hasSwitch(name));
}
