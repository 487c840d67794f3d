import { Controller, NES } from "jsnes";
import { defineSimulation, type RenderContext, type RenderFrame, type Scene } from "retick";
import { buildRom, PADDLE, RAM } from "./rom.ts";

interface State {
  nes: NES;
}

/** A change of the direction that is held. */
type Input = { hold: "left" | "right" | "none" } | null;

const SCREEN = { width: 256, height: 240 };
const OPAQUE = 0xff000000;

/** jsnes's types leave its parts out. */
const partsOf = (nes: NES): { cpu: { mem: Uint8Array }; ppu: { buffer: Uint32Array } } => nes as never;

/** The console's screen. Its picture processor keeps each pixel as the bytes red, green and blue. */
function render({ canvas }: RenderContext): RenderFrame<State> {
  const pen = Object.assign(canvas, SCREEN).getContext("2d")!;
  const screen = pen.createImageData(SCREEN.width, SCREEN.height);
  const pixels = new Uint32Array(screen.data.buffer);
  return ({ nes }) => {
    partsOf(nes).ppu.buffer.forEach((colour, at) => (pixels[at] = OPAQUE | colour));
    pen.putImageData(screen, 0, 0);
  };
}

/** Outlines that lead from the screen to the bytes of memory behind it. */
function draw({ nes }: State, scene: Scene): void {
  const memory = partsOf(nes).cpu.mem;
  const of = (address: number): string => `nes.cpu.mem[${address}]`;
  scene.view(0, 0, SCREEN.width, SCREEN.height, { background: "#0d1218" });
  scene.circle(memory[RAM.ballX] + 4, memory[RAM.ballY] + 5, 4, { stroke: "#ffc857", of: of(RAM.ballX) });
  scene.rect(memory[RAM.paddleX], PADDLE.y + 1, PADDLE.width, 4, { stroke: "#4aa8ff", of: of(RAM.paddleX) });
  scene.text(8, 16, `Score ${memory[RAM.score]}`, { fill: "#dfe6ee", of: of(RAM.score) });
}

/** A games console. A tick is one frame, and the whole emulator is shown and hashed as it is. */
export default defineSimulation({
  name: "jsnes",
  snapshots: false,

  init(): State {
    const nes = new NES({ emulateSound: false });
    nes.loadROM(buildRom());
    return { nes };
  },

  bot: ({ tick, random }): Input =>
    tick % 20 === 0 ? { hold: random.pick(["left", "right", "none"]) } : null,

  step({ nes }, { input }) {
    if (input) {
      (input.hold === "left" ? nes.buttonDown : nes.buttonUp)(1, Controller.BUTTON_LEFT);
      (input.hold === "right" ? nes.buttonDown : nes.buttonUp)(1, Controller.BUTTON_RIGHT);
    }
    nes.frame();
  },

  render,
  draw,
});
