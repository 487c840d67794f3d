import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { bindCommands } from "./app/bind-commands.ts";
import { session } from "./session.ts";
import "./styles/index.css";

const preventUnload = (event: Event): void => event.preventDefault();

session.preferences.subscribe(({ theme }) => (document.documentElement.dataset.theme = theme));
let unsavedIds = "";
session.runs.subscribe(({ all }) => {
  const unsaved = all.filter((run) => run.isUnsaved);
  const ids = unsaved.map(({ id }) => id).join();
  if (ids === unsavedIds) return;
  unsavedIds = ids;
  session.environment.host.keepUnsaved(unsaved.map(({ name, bytes }) => ({ name, bytes: bytes! })));
  // The browser, or the desktop app, then asks before the page goes.
  if (unsaved.length > 0) addEventListener("beforeunload", preventUnload);
  else removeEventListener("beforeunload", preventUnload);
});
addEventListener("focus", () => void session.reloadNotes());

await session.preferences.load();
bindCommands();
void session.start();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
