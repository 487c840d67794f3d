import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { bindCommands } from "./commands/bind-commands.ts";
import { host } from "./host/index.ts";
import { startClock } from "./session/clock.ts";
import { startComparing } from "./session/compare.ts";
import { startDiffLoop } from "./session/diff-loop.ts";
import { reportErrors } from "./session/jobs.ts";
import { runOnFile } from "./session/make-run.ts";
import { openFiles } from "./session/open.ts";
import { keepNotes, keepPreferences } from "./session/persist.ts";
import { guardUnload } from "./session/unsaved.ts";
import { startViewLoop } from "./session/view-loop.ts";
import "./styles/index.css";

async function openLaunchRequest(): Promise<void> {
  const { opened, tick, simulation } = await host.launchRequest();
  await openFiles(opened, { tick });
  if (simulation) await runOnFile();
}

await keepPreferences();
keepNotes();
guardUnload();
startViewLoop();
startDiffLoop();
startComparing();
startClock();
bindCommands();
host.onOpenRequest((opened) => void openFiles(opened));
void reportErrors(openLaunchRequest);
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
