import * as Phaser from "phaser";

const RUN_SPEED = 100;
const JUMP_SPEED = 290;
const SAFE_MS = 1200;

export class Fox extends Phaser.Physics.Arcade.Sprite {
  declare body: Phaser.Physics.Arcade.Body;
  lives = 3;
  isSafe = false;

  constructor(scene: Phaser.Scene, x: number, y: number) {
    super(scene, x, y, "sprites", 0);
    scene.add.existing(this);
    scene.physics.add.existing(this);
    this.setCollideWorldBounds(true).setBodySize(10, 14).setOffset(3, 2);
  }

  steer({ left, right, up }: Phaser.Types.Input.Keyboard.CursorKeys): void {
    const direction = Number(right.isDown) - Number(left.isDown);
    const isOnGround = this.body.blocked.down;
    this.setVelocityX(direction * RUN_SPEED);
    if (direction !== 0) this.setFlipX(direction < 0);
    if (up.isDown && isOnGround) this.setVelocityY(-JUMP_SPEED);
    this.play(!isOnGround ? "jump" : direction === 0 ? "stand" : "run", true);
  }

  hurt(): void {
    if (this.isSafe) return;
    this.lives -= 1;
    this.isSafe = true;
    this.scene.tweens.add({ targets: this, alpha: 0.3, duration: SAFE_MS / 12, yoyo: true, repeat: 5 });
    this.scene.time.delayedCall(SAFE_MS, () => (this.isSafe = false));
  }
}
