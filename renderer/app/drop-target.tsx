import { Columns2, FolderOpen } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { host } from "../host/index.ts";
import { session, usePart } from "../session.ts";

type Zone = "open" | "compare";

const zoneOf = ({ target }: DragEvent): Zone =>
  target instanceof Element && target.closest(".drop-open") ? "open" : "compare";

/** Takes replays dropped anywhere on the window. With a run open, a single file goes beside it by default. */
export function DropTarget(): ReactNode {
  const [zone, setZone] = useState<Zone>();
  const firstName = usePart(session.runs, (state) => state.shown.at(0)?.name);

  useEffect(() => {
    const stop = new AbortController();
    const on = (
      type: "dragenter" | "dragover" | "dragleave" | "drop",
      listener: (event: DragEvent) => void,
    ): void =>
      addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && listener(event), stop);
    // Without this, a drop just after the pointer has entered a zone is refused.
    on("dragenter", (event) => event.preventDefault());
    on("dragover", (event) => (event.preventDefault(), setZone(zoneOf(event))));
    on("dragleave", (event) => !event.relatedTarget && setZone(undefined));
    on("drop", (event) => {
      event.preventDefault();
      setZone(undefined);
      const beside = zoneOf(event) === "compare";
      void session.toasts.reportErrors(async () =>
        session.runs.open(await host.openDropped(event.dataTransfer!), { beside }),
      );
    });
    return () => stop.abort();
  }, []);

  if (!zone) return null;
  return (
    <div className="drop-target">
      <div className="drop-open" data-active={zone === "open"}>
        <FolderOpen aria-hidden /> Open
      </div>
      {firstName && (
        <div data-active={zone === "compare"}>
          <Columns2 aria-hidden /> Compare with {firstName}
        </div>
      )}
    </div>
  );
}
