import type { ReactNode } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { session, usePart } from "../session.ts";
import { Guard } from "../widgets/guard.tsx";

interface SplitProps {
  /** The name that the sizes are kept under. */
  id: string;
  label: string;
  orientation: "horizontal" | "vertical";
  firstPercent: number;
  children: [ReactNode, ReactNode];
}

/** Two resizable panes. Without a second child the first fills the space. */
export function Split({
  id,
  label,
  orientation,
  firstPercent,
  children: [first, second],
}: SplitProps): ReactNode {
  const saved = usePart(session.preferences, (state) => state.layouts[id]);
  const resetCount = usePart(session.preferences, (state) => state.layoutResetCount);
  const minSize = orientation === "horizontal" ? 200 : 96;
  if (!second) return <Guard>{first}</Guard>;
  return (
    <Group
      key={`${id} ${resetCount}`}
      orientation={orientation}
      defaultLayout={saved}
      onLayoutChanged={(layout, { isUserInteraction }) => {
        if (isUserInteraction) session.preferences.setLayout(id, layout);
      }}
    >
      <Panel id={`${id}-first`} className="pane" defaultSize={`${firstPercent}%`} minSize={minSize}>
        <Guard>{first}</Guard>
      </Panel>
      <Separator className="separator" aria-label={label} />
      <Panel id={`${id}-second`} className="pane" minSize={minSize}>
        <Guard>{second}</Guard>
      </Panel>
    </Group>
  );
}
