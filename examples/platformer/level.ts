import * as Phaser from "phaser";
import { Fox } from "./fox.ts";
import { placesOf, PLANK, TILE_SIZE, tileIndexes } from "./map.ts";

type Sprite = Phaser.Types.Physics.Arcade.SpriteWithDynamicBody;

const ANIMATIONS = { stand: [0], run: [1, 0, 2, 0], jump: [3], spin: [4, 5, 6, 7], wobble: [8, 9] };
const FLAG_FRAME = 10;
const SPARK_FRAME = 11;
const SECONDS = 60;

export class Level extends Phaser.Scene {
  score = 0;
  secondsLeft = SECONDS;
  fox!: Fox;
  private keys!: Phaser.Types.Input.Keyboard.CursorKeys;
  private glitter!: Phaser.GameObjects.Particles.ParticleEmitter;

  constructor() {
    super("level");
  }

  preload(): void {
    this.load.image("tiles", "tiles.png");
    this.load.spritesheet("sprites", "sprites.png", { frameWidth: TILE_SIZE });
  }

  create(): void {
    this.score = 0;
    this.secondsLeft = SECONDS;
    for (const [key, frames] of Object.entries(ANIMATIONS)) {
      if (this.anims.exists(key)) continue;
      this.anims.create({
        key,
        frames: this.anims.generateFrameNumbers("sprites", { frames }),
        frameRate: 8,
        repeat: -1,
      });
    }
    this.addScenery();
    const ground = this.addGround();
    const [[start], [goal]] = [placesOf("F"), placesOf("!")];
    const flag = this.physics.add.staticImage(goal.x, goal.y, "sprites", FLAG_FRAME);
    const [coins, slimes] = [this.addCoins(), this.addSlimes()];
    const sparks = this.physics.add.group({ allowGravity: false });
    this.fox = new Fox(this, start.x, start.y);
    this.glitter = this.add.particles(0, 0, "sprites", {
      frame: SPARK_FRAME,
      speed: { min: 30, max: 70 },
      alpha: { start: 1, end: 0 },
      lifespan: 400,
      emitting: false,
    });

    this.physics.add.collider([this.fox, ...slimes.getChildren()], ground);
    this.physics.add.overlap(this.fox, coins, (_, coin) => this.collect(coin as Sprite));
    this.physics.add.overlap(this.fox, slimes, (_, slime) => this.meet(slime as Sprite));
    this.physics.add.overlap(sparks, slimes, (_, slime) => this.squash(slime as Sprite));
    this.physics.add.overlap(this.fox, flag, () => this.scene.restart());
    this.cameras.main.startFollow(this.fox, true, 0.1, 0.1);
    this.keys = this.input.keyboard!.createCursorKeys();
    this.input.on("pointerdown", ({ worldX, worldY }: Phaser.Input.Pointer) => {
      const spark: Sprite = sparks.create(this.fox.x, this.fox.y, "sprites", SPARK_FRAME);
      this.physics.moveTo(spark, worldX, worldY, 220);
      this.time.delayedCall(700, () => spark.destroy());
    });
    this.time.addEvent({ delay: 1000, loop: true, callback: () => (this.secondsLeft -= 1) });
    this.scene.launch("hud");
  }

  override update(): void {
    this.fox.steer(this.keys);
    if (this.fox.lives === 0 || this.secondsLeft === 0) this.scene.restart();
  }

  private addScenery(): void {
    for (let x = 30; x < 800; x += 130) {
      const cloud = this.add
        .ellipse(x, Phaser.Math.Between(35, 75), 56, 14, 0xffffff, 0.8)
        .setScrollFactor(0.2);
      this.tweens.add({
        targets: cloud,
        x: x + 24,
        duration: 5000,
        yoyo: true,
        repeat: -1,
        ease: "Sine.inOut",
      });
      this.add.circle(x + 50, 205, Phaser.Math.Between(60, 95), 0x79b9a8).setScrollFactor(0.5);
    }
  }

  private addGround(): Phaser.Tilemaps.TilemapLayer {
    const map = this.make.tilemap({ data: tileIndexes(), tileWidth: TILE_SIZE, tileHeight: TILE_SIZE });
    const ground = map.createLayer(0, map.addTilesetImage("tiles")!) as Phaser.Tilemaps.TilemapLayer;
    ground.setCollisionBetween(0, PLANK);
    ground.forEachTile((tile) => tile.index === PLANK && tile.setCollision(false, false, true, false));
    this.physics.world.setBounds(0, 0, map.widthInPixels, map.heightInPixels);
    this.cameras.main.setBounds(0, 0, map.widthInPixels, map.heightInPixels);
    return ground;
  }

  private addCoins(): Phaser.Physics.Arcade.Group {
    const coins = this.physics.add.group({ allowGravity: false });
    for (const { x, y } of placesOf("o")) {
      const coin: Sprite = coins.create(x, y, "sprites").play("spin");
      this.tweens.add({ targets: coin, y: y - 3, duration: 600, yoyo: true, repeat: -1, ease: "Sine.inOut" });
    }
    return coins;
  }

  private addSlimes(): Phaser.Physics.Arcade.Group {
    const slimes = this.physics.add.group({ velocityX: -18, bounceX: 1 });
    for (const { x, y } of placesOf("s"))
      slimes.create(x, y, "sprites").play("wobble").setBodySize(12, 8).setOffset(2, 8);
    const turn = (slime: Sprite): unknown => slime.setVelocityX(-slime.body.velocity.x);
    this.time.addEvent({
      delay: 2000,
      loop: true,
      callback: () => (slimes.getChildren() as Sprite[]).forEach(turn),
    });
    return slimes;
  }

  private collect(coin: Sprite): void {
    this.score += 10;
    this.glitter.explode(8, coin.x, coin.y);
    this.tweens.killTweensOf(coin);
    coin.destroy();
  }

  private meet(slime: Sprite): void {
    if (this.fox.body.velocity.y <= 0) return this.fox.hurt();
    this.fox.setVelocityY(-180);
    this.squash(slime);
  }

  private squash(slime: Sprite): void {
    this.score += 25;
    slime.disableBody();
    this.tweens.add({
      targets: slime,
      scaleY: 0,
      y: slime.y + 8,
      duration: 200,
      onComplete: () => slime.destroy(),
    });
  }
}
