// A Phaser game that uses what the platformer does not. Each thing that happens to it is added to `log`.
import { definePhaserSimulation } from "retick/phaser";
import Phaser from "phaser";

const dataUrl = (type, text) => `data:${type};base64,${btoa(text)}`;
const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><circle cx="10" cy="10" r="9" fill="red"/></svg>';
const ATLAS = '<TextureAtlas><SubTexture name="coin" x="64" y="0" width="16" height="16"/></TextureAtlas>';

/** A twentieth of a second of silence. */
function wave() {
  const word = (value) => String.fromCharCode(value & 255, value >> 8, 0, 0);
  const format = `${word(16)}\x01\0\x01\0${word(8000)}${word(8000)}\x01\0\x08\0`;
  return `RIFF${word(436)}WAVEfmt ${format}data${word(400)}${"\x80".repeat(400)}`;
}

class Fair extends Phaser.Scene {
  log = [];

  preload() {
    this.load.on("loaderror", ({ key }) => this.log.push(`no ${key}`));
    this.load.svg("ball", dataUrl("image/svg+xml", SVG));
    this.load.atlasXML("atlas", "sprites.png", dataUrl("text/xml", ATLAS));
    this.load.audio("beep", { type: "wav", url: dataUrl("audio/wav", wave()) });
    this.load.json("prizes", "prizes.json");
    this.load.image("ghost", "ghost.png");
  }

  create() {
    const note = (text) => () => this.log.push(text);
    this.prizes = this.cache.json.get("prizes");
    this.best = localStorage.getItem("best");
    this.matter.world.setBounds();
    this.ball = this.matter.add.image(100, 20, "ball").setCircle(9).setBounce(0.8);
    this.add.graphics().fillStyle(0x00ff00).fillRect(0, 0, 8, 8).generateTexture("grass", 8, 8).destroy();
    this.grass = this.add.tileSprite(160, 190, 320, 20, "grass");
    this.stamp = this.add.renderTexture(280, 40, 40, 40).draw("ball", 10, 10);
    this.stamp.render();
    this.label = this.add.text(0, 0, "Drag the coin", { wordWrap: { width: 60 } });
    this.labelSize = [this.label.width, this.label.height];
    this.coin = this.add.image(0, 0, "atlas", "coin").setInteractive({ draggable: true, pixelPerfect: true });
    this.coin
      .on("drag", (_, x, y) => this.coin.setPosition((this.draggedTo = x), y))
      .on("dragend", note("dropped"));
    this.add.container(160, 100, [this.coin]);
    this.input.on("pointerup", ({ wasTouch }) => wasTouch && this.log.push("touch"));
    this.scale.on("resize", note("resize"));
    this.input.keyboard.on("keydown-B", () => this.sound.add("beep").once("complete", note("beeped")).play());
    this.input.keyboard.on("keydown-S", () => this.cameras.main.shake(50));
    this.input.keyboard.on("keydown-F", () => {
      this.ball.enableFilters().filters?.internal.addBlur();
      void fetch("prizes.json");
    });
    setTimeout(note("timeout"), 50);
    this.log.push("created");
  }
}

export default definePhaserSimulation({
  name: "fair",
  game: {
    scale: { parent: "game", mode: Phaser.Scale.FIT, width: 320, height: 200 },
    physics: { default: "matter" },
    input: { touch: true },
    scene: new Fair("fair"),
  },
});
