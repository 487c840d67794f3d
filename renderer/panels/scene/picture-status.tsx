import { FileImage, X } from "lucide-react";
import type { ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount, plural } from "../../format.ts";
import type { RenderedFrame } from "../../model/rendered-frame.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { usePixelDifferences } from "./pixel-differences.ts";

function DifferenceCount(): ReactNode {
  const isOn = usePart(
    session.pictures,
    (state) => state.highlightsDifferences && session.pictures.hasRender,
  );
  const isPair = usePart(session.runs, ({ shown }) => shown.length > 1);
  const count = usePixelDifferences()?.count;
  const text =
    count === undefined
      ? "Pixels can be compared only when both runs have a picture of this tick."
      : `${plural(count, "pixel")} ${count === 1 ? "differs" : "differ"}`;
  return isOn && isPair && <p>{text}</p>;
}

/** The status of one scene's picture: that it is being made, or why there is none. */
export function PictureStatus({
  frame,
  countsPixels,
}: {
  frame: RenderedFrame;
  countsPixels: boolean;
}): ReactNode {
  const viewError = usePart(session.pictures, (state) => state.view?.error);
  const fault = viewError ?? frame.renderFault;
  const { rendering, isRendering, tick } = frame;
  return (
    <div className="picture-status">
      {countsPixels && !isRendering && <DifferenceCount />}
      {isRendering && (
        <p role="status">
          Painting tick {formatCount(tick)}…
          {rendering && ` The dimmed picture is of tick ${formatCount(rendering.tick)}.`}
        </p>
      )}
      {fault && (
        <div className="picture-fault" role="alert" aria-label="Picture problem">
          <pre tabIndex={0}>{fault}</pre>
          {!viewError && (
            <Button tone="outline" onClick={() => session.pictures.restart()}>
              Try again
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

/** The switches of the game's own picture, for runs that have one. */
export function PictureTools({ isPair }: { isPair: boolean }): ReactNode {
  const viewName = usePart(session.pictures, (state) => state.view?.name);
  const hasRender = usePart(session.pictures, () => session.pictures.hasRender);
  return (
    <>
      {viewName && (
        <span
          className="view-file"
          title={`The picture comes from ${viewName}, and updates each time you save that file.`}
        >
          <FileImage size={14} aria-hidden />
          <span className="ellipsis">{viewName}</span>
          <CommandButton id="closeView" icon={X} />
        </span>
      )}
      {hasRender && isPair && <CommandButton id="pixelDifferences" />}
      {hasRender && <CommandButton id="gamePicture" />}
      {hasRender && <CommandButton id="shapesOverPicture" />}
    </>
  );
}
