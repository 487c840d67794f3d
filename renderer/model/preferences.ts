import type { Session } from "./session.ts";
import {
  PREFERENCES_KEY,
  readPreferences,
  type Layout,
  type StoredPreferences,
  type TabId,
  type Theme,
} from "./settings.ts";
import { StoredPart } from "./stored-part.ts";

interface PreferencesState extends StoredPreferences {
  theme: Theme;
  /** Changes when the panes should go back to their first sizes. */
  layoutResetCount: number;
}

/** How the window looks. It is kept for the app as a whole. */
export class Preferences extends StoredPart<PreferencesState> {
  constructor(session: Pick<Session, "environment" | "toasts">) {
    super(session, (stored) => {
      const { theme = session.environment.systemTheme, ...others } = readPreferences(stored);
      return { theme, ...others, layoutResetCount: 0 };
    });
  }

  load(): Promise<void> {
    return this.useKey(PREFERENCES_KEY);
  }

  showTab(tab: TabId): void {
    this.save({ tab });
  }

  switchTheme(): void {
    this.save({ theme: this.state.theme === "dark" ? "light" : "dark" });
  }

  toggle(option: "ghost" | "trail"): void {
    this.save({ [option]: !this.state[option] });
  }

  setLayout(splitId: string, layout: Layout): void {
    this.save({ layouts: { ...this.state.layouts, [splitId]: layout } });
  }

  resetLayouts(): void {
    this.save({ layouts: {}, layoutResetCount: this.state.layoutResetCount + 1 });
  }
}
