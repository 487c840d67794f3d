import { DesyncDetector, type Recording, type TickHash } from "retick";
import type { Link } from "./link.ts";
import type { Input, Side, State } from "./simulation/rink.ts";

export interface Message {
  /** The sender's keys for its next tick. */
  keys: number;
  /** Those of the ticks that the sender has confirmed since its last message. */
  hashes: TickHash[];
}

/** A peer that is this far ahead of the other's keys waits for them. */
const MOST_PREDICTED_TICKS = 30;

/** Rollback netcode: guess the other player's keys, and step again from the first wrong guess. */
export class Peer {
  readonly side: Side;
  readonly run: Recording<State, Input, unknown>;
  readonly detector: DesyncDetector;
  rollbackCount = 0;

  readonly #outbox: Link<Message>;
  readonly #inbox: Link<Message>;
  // All by tick.
  readonly #ownKeys = [0];
  readonly #theirKeys = [0];
  readonly #guessedKeys = [0];

  constructor(
    side: Side,
    run: Recording<State, Input, unknown>,
    outbox: Link<Message>,
    inbox: Link<Message>,
  ) {
    this.side = side;
    this.run = run;
    this.#outbox = outbox;
    this.#inbox = inbox;
    this.detector = new DesyncDetector(run);
  }

  /** Call it once a frame, with the keys that the local player holds. */
  update(keys: number): void {
    for (const message of this.#inbox.receive()) {
      this.#theirKeys.push(message.keys);
      this.detector.receive(this.side === "left" ? "right" : "left", message.hashes);
    }
    this.#correctGuesses();
    if (this.run.tick - this.run.confirmedTick >= MOST_PREDICTED_TICKS) return;
    this.#ownKeys.push(keys);
    this.#outbox.send({ keys, hashes: this.detector.update() });
    this.#step();
  }

  #step(): void {
    const tick = this.run.tick + 1;
    const own = this.#ownKeys[tick];
    // The best guess is that the other player still holds the same keys.
    const theirs = this.#theirKeys[Math.min(tick, this.#theirKeys.length - 1)];
    this.#guessedKeys[tick] = theirs;
    this.run.step(this.side === "left" ? { left: own, right: theirs } : { left: theirs, right: own });
  }

  #correctGuesses(): void {
    const { run } = this;
    const presentTick = run.tick;
    const knownTick = Math.min(presentTick, this.#theirKeys.length - 1);
    for (let tick = run.confirmedTick + 1; tick <= knownTick; tick++) {
      if (this.#guessedKeys[tick] !== this.#theirKeys[tick]) {
        this.rollbackCount++;
        run.rollback(tick - 1);
        while (run.tick < presentTick) this.#step();
      }
    }
    run.confirm(knownTick);
  }
}
