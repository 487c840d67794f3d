/** One direction of a slow connection. Messages come late by varying times, but in order and without loss. */
export class Link<Message> {
  lagFrames: number;
  readonly #underWay: { message: Message; dueFrame: number }[] = [];
  readonly #jitter: () => number;
  #frame = 0;

  /** `jitter` gives a number from 0 to 1. */
  constructor(lagFrames: number, jitter: () => number) {
    this.lagFrames = lagFrames;
    this.#jitter = jitter;
  }

  send(message: Message): void {
    this.#underWay.push({ message, dueFrame: this.#frame + this.lagFrames * (0.75 + this.#jitter() / 2) });
  }

  /** Lets one frame pass, and gives what arrived in it. */
  receive(): Message[] {
    this.#frame++;
    const late = this.#underWay.findIndex(({ dueFrame }) => dueFrame > this.#frame);
    return this.#underWay.splice(0, late < 0 ? Infinity : late).map(({ message }) => message);
  }
}
