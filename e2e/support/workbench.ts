import { expect, type Locator, type Page } from "@playwright/test";

/** The parts of the window, found as a user finds them. */
export class Workbench {
  readonly page: Page;
  readonly timeline: Locator;
  readonly differences: Locator;
  readonly explanation: Locator;
  readonly guiltyLine: Locator;
  readonly selectedField: Locator;

  constructor(page: Page) {
    this.page = page;
    this.timeline = page.getByRole("slider", { name: "Timeline" });
    this.differences = page.getByRole("grid", { name: "Differences" });
    this.explanation = page.getByRole("group", { name: "Explanation" });
    this.guiltyLine = page.getByRole("group", { name: "Source" }).locator("[aria-current]");
    this.selectedField = page.getByRole("group", { name: "Selected field" });
  }

  /** Waits for the first state, with its first rows open. */
  static async of({ page }: { page: Page }): Promise<Workbench> {
    const bench = new Workbench(page);
    await expect(bench.tree().getByRole("treeitem").first()).toBeVisible();
    await expect(bench.tree()).toHaveAttribute("aria-busy", "false");
    return bench;
  }

  button = (name: string | RegExp): Locator => this.page.getByRole("button", { name, exact: true });
  tree = (run = "A"): Locator => this.page.getByRole("tree", { name: `State of run ${run}` });
  field = (path: string, run = "A"): Locator => this.tree(run).locator(`[data-path=${JSON.stringify(path)}]`);
  scene = (run = "A"): Locator => this.page.getByRole("img", { name: `Scene of run ${run}` });
  lane = (name: string): Locator =>
    this.page.getByRole("list", { name: "Lanes" }).getByRole("listitem").filter({ hasText: name });
  /** A file's lane in a match. */
  runLane = (name: string): Locator =>
    this.page
      .getByRole("list", { name: "Runs", exact: true })
      .getByRole("listitem")
      .filter({ hasText: name });
  /** The run's letter, and the tick and status of the state that is shown. */
  frame = (run = "A"): Locator => this.page.getByTestId("frame").filter({ hasText: new RegExp(`^${run}`) });
  rowsOf = (grid: Locator): Locator => grid.getByRole("rowgroup").getByRole("row");

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Presses a key in a list twice, before a worker can answer the first press. */
  async pressTwiceAtOnce(list: Locator, key: string): Promise<void> {
    await list.evaluate(async (element, pressed) => {
      for (let count = 0; count < 2; count++) {
        element.dispatchEvent(
          new KeyboardEvent("keydown", { key: pressed, bubbles: true, cancelable: true }),
        );
        // React renders in a microtask.
        await Promise.resolve();
      }
    }, key);
  }

  async expectTick(tick: number): Promise<void> {
    await expect(this.timeline).toHaveAttribute("aria-valuenow", String(tick));
    await expect(this.frame()).toContainText(new RegExp(`tick ${tick.toLocaleString("en-US")}\\D`));
  }

  async goTo(tick: number): Promise<void> {
    await this.page.getByLabel("Go to tick", { exact: true }).fill(String(tick));
    await this.press("Enter");
    await expect(this.timeline).toHaveAttribute("aria-valuenow", String(tick));
  }

  /** Asks for a branch with this input at the playhead. */
  async branch(inputJson: string): Promise<void> {
    await this.press("e");
    await this.page.getByRole("dialog").getByRole("textbox", { name: "Input" }).fill(inputJson);
    await this.button("Branch").click();
  }

  async showTab(name: string): Promise<Locator> {
    await this.page.getByRole("tab", { name }).click();
    return this.page.getByRole("tabpanel", { name });
  }

  /** The place on an element that is this share of its width from its left. */
  async pointAlong(element: Locator, share: number): Promise<[number, number]> {
    const box = (await element.boundingBox())!;
    return [box.x + box.width * share, box.y + box.height / 2];
  }

  /** How many of a canvas's pixels are near a colour. */
  countPixels(canvas: Locator, colour: [number, number, number]): Promise<number> {
    return canvas.evaluate((element: HTMLCanvasElement, wanted) => {
      const { data } = element.getContext("2d")!.getImageData(0, 0, element.width, element.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 0 && wanted.every((channel, index) => Math.abs(data[at + index] - channel) < 50))
          count++;
      }
      return count;
    }, colour);
  }
}
