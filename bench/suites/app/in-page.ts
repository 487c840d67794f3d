// These run in the app's page, so each must stand alone.

export type Move = "stepBack" | "stepForward" | "near" | "far";

interface Moves {
  move: Move;
  count: number;
  /** Also waits for the game's own picture, which may come after the rest. */
  withPicture?: boolean;
}

/** The milliseconds from each move's event until the scene and the tree of its tick are in the document. */
export async function timeMoves({ move, count, withPicture }: Moves): Promise<number[]> {
  const scene = document.querySelector(".scene-canvas") as HTMLElement;
  const slider = document.querySelector("[role=slider]") as HTMLElement;
  const label = document.querySelector("[data-testid=frame]") as HTMLElement;
  const field = document.getElementById("tick-field") as HTMLInputElement;
  const lastTick = Number(slider.ariaValueMax);
  const press = (key: string, target: Element): boolean =>
    target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const arrow = move === "stepBack" ? "ArrowLeft" : move === "stepForward" ? "ArrowRight" : undefined;
  const timesMs: number[] = [];
  for (let index = 1; index <= count; index++) {
    const now = Number(slider.ariaValueNow);
    const spread = (index * 0.618_033_988_75) % 1;
    const hop = Math.ceil(spread * 30) * (index % 2 ? -1 : 1);
    const tick = {
      stepBack: now - 1,
      stepForward: now + 1,
      near: now + hop,
      far: Math.round(spread * lastTick),
    }[move];
    if (!arrow) {
      // React looks for a change made past the element's own setter.
      Reflect.set(HTMLInputElement.prototype, "value", `${tick}`, field);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const startMs = performance.now();
    await new Promise<void>((resolve) => {
      const observer = new MutationObserver(() => {
        if (label.textContent.replace(/\D/g, "") !== `${tick}`) return;
        if (withPicture && !scene.ariaLabel!.includes(`tick ${tick}, the game's picture`)) return;
        observer.disconnect();
        resolve();
      });
      observer.observe(label, { subtree: true, characterData: true, childList: true });
      if (withPicture) observer.observe(scene, { attributeFilter: ["aria-label"] });
      if (arrow) press(arrow, document.body);
      else press("Enter", field);
    });
    timesMs.push(performance.now() - startMs);
  }
  return timesMs;
}

/** The milliseconds from a click on the button until a scene has been painted. */
export async function timeFirstPicture(button: HTMLElement): Promise<number> {
  const startMs = performance.now();
  button.click();
  while (!document.querySelector(".scene-canvas[width]")) await new Promise(requestAnimationFrame);
  return performance.now() - startMs;
}

/** Scrolls three rows a frame, from ten places along a list. Gives the frames' lengths, and how many had a gap. */
export async function timeScrolling(list: HTMLElement): Promise<{ framesMs: number[]; gapCount: number }> {
  const hasGap = (): boolean => {
    const { left, bottom } = list.getBoundingClientRect();
    return !document.elementFromPoint(left + 40, bottom - 20)?.closest(".row");
  };
  const framesMs: number[] = [];
  let gapCount = 0;
  for (let place = 0; place < 10; place++) {
    list.scrollTop = (list.scrollHeight * place) / 10;
    do await new Promise(requestAnimationFrame);
    while (hasGap());
    let lastMs = await new Promise(requestAnimationFrame);
    for (let frame = 0; frame < 30; frame++) {
      list.scrollTop += 66;
      const nowMs = await new Promise(requestAnimationFrame);
      framesMs.push(nowMs - lastMs);
      lastMs = nowMs;
      gapCount += Number(hasGap());
    }
  }
  return { framesMs, gapCount };
}

/** Gives a list that grows by the length of each task over 50 ms. */
export function watchLongTasks(): number[] {
  const lengthsMs: number[] = [];
  new PerformanceObserver((list) =>
    lengthsMs.push(...list.getEntries().map((entry) => entry.duration)),
  ).observe({ type: "longtask" });
  return lengthsMs;
}
