import * as Phaser from "phaser";
import type { Level } from "./level.ts";

const STYLE = { fontFamily: "monospace", fontSize: 12, color: "#1d2338" };

export class Hud extends Phaser.Scene {
  private status!: Phaser.GameObjects.Text;

  constructor() {
    super("hud");
  }

  create(): void {
    this.status = this.add.text(8, 6, "", STYLE);
    const button = this.add
      .text(392, 6, "Pause", STYLE)
      .setOrigin(1, 0)
      .setInteractive({ useHandCursor: true });
    button.on("pointerdown", () => {
      const isPaused = this.scene.isPaused("level");
      if (isPaused) this.scene.resume("level");
      else this.scene.pause("level");
      button.setText(isPaused ? "Pause" : "Play");
    });
  }

  override update(): void {
    const { score, fox, secondsLeft } = this.scene.get<Level>("level");
    this.status.setText(`Score ${score}  Lives ${fox.lives}  Time ${secondsLeft}`);
  }
}
