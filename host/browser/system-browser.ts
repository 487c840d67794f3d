import { spawn } from "node:child_process";

const OPENERS: Record<string, string[]> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Asks the user's browser to show an address, unless BROWSER is "none". A failure is silent: print it too. */
export function openInBrowser(url: string): void {
  if (process.env.BROWSER === "none") return;
  const [program, ...args] = OPENERS[process.platform] ?? ["xdg-open"];
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
