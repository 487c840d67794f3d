import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

export async function expectAccessible(page: Page, within = "html"): Promise<void> {
  // Loading axe takes longer than most checks, so a page gets it only once.
  const axeSource = (await page.evaluate("'axe' in window")) ? ";" : undefined;
  // Electron cannot open the blank page that axe otherwise uses to join its results.
  const { violations } = await new AxeBuilder({ page, axeSource })
    .setLegacyMode()
    .include(within)
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    )
    .toEqual([]);
}
