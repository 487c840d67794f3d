import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { bindCommands } from "./app/bind-commands.ts";
import { onChange } from "./model/part.ts";
import type { Run } from "./model/runs.ts";
import { session } from "./session.ts";
import "./styles/index.css";

const preventUnload = (event: Event): void => event.preventDefault();
const unsavedRuns = (): Run[] => session.runs.state.all.filter((run) => run.isUnsaved);

function guardUnsavedRuns(): void {
  const unsaved = unsavedRuns();
  session.environment.host.keepUnsaved(unsaved.map(({ name, bytes }) => ({ name, bytes: bytes! })));
  // The browser, or the desktop app, then asks before the page goes.
  if (unsaved.length > 0) addEventListener("beforeunload", preventUnload);
  else removeEventListener("beforeunload", preventUnload);
}

session.preferences.subscribe(({ theme }) => (document.documentElement.dataset.theme = theme));
onChange([session.runs], () => unsavedRuns().map(({ id }) => id), guardUnsavedRuns);
addEventListener("focus", () => void session.reloadNotes());

await session.preferences.load();
bindCommands();
void session.start();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
