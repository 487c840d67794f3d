import type { Recording } from "retick";
import type { Link } from "./link.ts";
import type { Input, Side, State } from "./simulation/rink.ts";

export interface Message {
  /** The sender's keys for its next tick. */
  keys: number;
  /** The sender's latest confirmed tick, and its hash. */
  check: { tick: number; hash: number | undefined };
}

/** A peer that is this far ahead of the other's keys waits for them. */
const MOST_PREDICTED_TICKS = 30;

/** Rollback netcode: guess the other player's keys, and step again from the first wrong guess. */
export class Peer {
  readonly side: Side;
  readonly run: Recording<State, Input, unknown>;
  confirmedTick = 0;
  rollbackCount = 0;
  /** The first tick at which the other peer was seen to have another hash. */
  desyncTick: number | undefined;

  readonly #outbox: Link<Message>;
  readonly #inbox: Link<Message>;
  // All by tick.
  readonly #ownKeys = [0];
  readonly #theirKeys = [0];
  readonly #guessedKeys = [0];
  readonly #confirmedHashes: (number | undefined)[];
  #pendingChecks: Message["check"][] = [];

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
    this.#confirmedHashes = [run.hash];
  }

  /** Call it once a frame, with the keys that the local player holds. */
  update(keys: number): void {
    for (const message of this.#inbox.receive()) {
      this.#theirKeys.push(message.keys);
      this.#pendingChecks.push(message.check);
    }
    this.#correctGuesses();
    this.#compareHashes();
    if (this.run.tick - this.confirmedTick >= MOST_PREDICTED_TICKS) return;
    this.#ownKeys.push(keys);
    this.#outbox.send({ keys, check: { tick: this.confirmedTick, hash: this.#confirmedHashes.at(-1) } });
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
    for (let tick = this.confirmedTick + 1; tick <= knownTick; tick++) {
      if (this.#guessedKeys[tick] !== this.#theirKeys[tick]) {
        this.rollbackCount++;
        run.rollback(tick - 1);
        while (run.tick < presentTick) this.#step();
      }
      this.#confirmedHashes[tick] = run.hashAt(tick);
    }
    this.confirmedTick = knownTick;
    run.confirm(knownTick);
  }

  /** Only confirmed ticks are compared: a wrong guess is no desync. */
  #compareHashes(): void {
    const differing = this.#pendingChecks.find(
      ({ tick, hash }) => tick <= this.confirmedTick && hash !== this.#confirmedHashes[tick],
    );
    this.#pendingChecks = this.#pendingChecks.filter(({ tick }) => tick > this.confirmedTick);
    if (!differing || this.desyncTick !== undefined) return;
    this.desyncTick = differing.tick;
    this.run.flagDesync(`The other peer has another hash at tick ${differing.tick}`);
  }
}
