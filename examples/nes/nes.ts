import { Controller, NES } from "jsnes";
import { defineSimulation, type Scene } from "retick";
import { buildRom, PADDLE, RAM } from "./rom.ts";

interface State {
  nes: NES;
}

/** A change of the direction that is held. */
type Input = { hold: "left" | "right" | "none" } | null;

/** jsnes's types leave its parts out. */
const memoryOf = (nes: NES): Uint8Array => (nes as unknown as { cpu: { mem: Uint8Array } }).cpu.mem;

function draw({ nes }: State, scene: Scene): void {
  const memory = memoryOf(nes);
  const of = (address: number): string => `nes.cpu.mem[${address}]`;
  scene.view(0, 0, 256, 240, { background: "#0d1218" });
  scene.circle(memory[RAM.ballX] + 4, memory[RAM.ballY] + 5, 4, { fill: "#ffc857", of: of(RAM.ballX) });
  scene.rect(memory[RAM.paddleX], PADDLE.y + 1, PADDLE.width, 4, { fill: "#4aa8ff", of: of(RAM.paddleX) });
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

  draw,
});
