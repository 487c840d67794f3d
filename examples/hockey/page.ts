import type { Side } from "./simulation/rink.ts";

const find = <Found extends Element>(selector: string): Found => document.querySelector<Found>(selector)!;

const view = (side: Side): { canvas: HTMLCanvasElement; status: HTMLElement } => ({
  canvas: find(`#${side} canvas`),
  status: find(`#${side} output`),
});

export const page = {
  views: { left: view("left"), right: view("right") },
  liveControls: find<HTMLElement>("#live"),
  replayControls: find<HTMLElement>("#replay"),
  lagMs: find<HTMLSelectElement>("#lag"),
  fault: find<HTMLInputElement>("#fault"),
  stop: find<HTMLButtonElement>("#stop"),
  restart: find<HTMLButtonElement>("#restart"),
  scrubber: find<HTMLInputElement>("#scrubber"),
  alert: find<HTMLElement>("#alert"),
  recordings: find<HTMLTableSectionElement>("#recordings"),
  recordingRow: find<HTMLTemplateElement>("#recording-row"),
};

export function showAlert(text: string): void {
  if (page.alert.textContent !== text) page.alert.textContent = text;
}
