import type { KeyboardEvent, ReactNode } from "react";
import { TABS, type TabId } from "../model/settings.ts";
import { BookmarksPanel } from "../panels/bookmarks/bookmarks-panel.tsx";
import { CausePanel } from "../panels/cause/cause-panel.tsx";
import { LastWritePanel } from "../panels/cause/last-write-panel.tsx";
import { InputsPanel } from "../panels/inputs/inputs-panel.tsx";
import { ConsolePanel } from "../panels/log/console-panel.tsx";
import { EventsPanel } from "../panels/log/events-panel.tsx";
import { MatchPanel } from "../panels/match/match-panel.tsx";
import { SourcePanel } from "../panels/source/source-panel.tsx";
import { TablePanel } from "../panels/table/table-panel.tsx";
import { WatchesPanel } from "../panels/watches/watches-panel.tsx";
import { WhyPanel } from "../panels/why/why-panel.tsx";
import { session, usePart } from "../session.ts";
import { keepFocusAway } from "../widgets/button.tsx";
import { Guard } from "../widgets/guard.tsx";

const PANELS: Record<TabId, () => ReactNode> = {
  match: MatchPanel,
  cause: CausePanel,
  write: LastWritePanel,
  watches: WatchesPanel,
  table: TablePanel,
  inputs: InputsPanel,
  events: EventsPanel,
  console: ConsolePanel,
  bookmarks: BookmarksPanel,
  source: SourcePanel,
  why: WhyPanel,
};

const TAB_IDS = Object.keys(TABS) as TabId[];

export function Dock(): ReactNode {
  const isMatch = usePart(session.match, (state) => state.status !== undefined);
  const tabs = TAB_IDS.filter((tab) => isMatch || tab !== "match");
  const active = usePart(session.preferences, ({ tab }) => (tabs.includes(tab) ? tab : "cause"));
  const Panel = PANELS[active];

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = tabs[(tabs.indexOf(active) + step + tabs.length) % tabs.length];
    session.preferences.showTab(next);
    document.getElementById(`tab-${next}`)?.focus();
  }

  return (
    <div className="panel">
      <div className="panel-header tabs" role="tablist" aria-label="Tools" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab}
            id={`tab-${tab}`}
            role="tab"
            aria-selected={tab === active}
            aria-controls="dock-panel"
            tabIndex={tab === active ? 0 : -1}
            onMouseDown={keepFocusAway}
            onClick={() => session.preferences.showTab(tab)}
          >
            {TABS[tab]}
          </button>
        ))}
      </div>
      <div id="dock-panel" className="panel" role="tabpanel" aria-labelledby={`tab-${active}`}>
        <Guard key={active}>
          <Panel />
        </Guard>
      </div>
    </div>
  );
}
