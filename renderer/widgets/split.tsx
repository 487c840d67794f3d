import type { ReactNode } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { usePreferences } from "../stores/workspace.ts";
import { Guard } from "./guard.tsx";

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
  const saved = usePreferences((state) => state.layouts[id]);
  const resetCount = usePreferences((state) => state.layoutResetCount);
  const minSize = orientation === "horizontal" ? 200 : 96;
  if (!second) return <Guard>{first}</Guard>;
  return (
    <Group
      key={`${id} ${resetCount}`}
      orientation={orientation}
      defaultLayout={saved}
      onLayoutChanged={(layout, { isUserInteraction }) => {
        if (isUserInteraction)
          usePreferences.setState(({ layouts }) => ({ layouts: { ...layouts, [id]: layout } }));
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
