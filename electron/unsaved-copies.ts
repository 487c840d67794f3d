import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { app } from "electron";
import type { UnsavedRun } from "../host/protocol.ts";

/** Copies of a page's unsaved runs, which outlive its process. */
export class UnsavedCopies {
  #runs: UnsavedRun[] = [];

  readonly keep = (runs: UnsavedRun[]): void => {
    this.#runs = runs;
  };

  /** Writes them to a new folder, and returns a sentence that says where. */
  rescue(onSaved: (path: string) => void): string {
    const runs = this.#runs.splice(0);
    if (runs.length === 0) return "No file was changed.";
    try {
      const rescued = join(app.getPath("userData"), "rescued");
      mkdirSync(rescued, { recursive: true });
      const folder = mkdtempSync(join(rescued, "crash-"));
      runs.forEach(({ name, bytes }, at) => {
        // The name is the page's, and must not become a path.
        const path = join(
          folder,
          `${at + 1}-${name.replace(/\.replay$|[^\p{L}\p{N}-]/gu, "").slice(0, 60)}.replay`,
        );
        writeFileSync(path, bytes);
        onSaved(path);
      });
      return `Your unsaved runs were written to ${folder}, and are listed in the recent files.`;
    } catch (error) {
      return `Your unsaved runs could not be written to disk: ${(error as Error).message}.`;
    }
  }
}
