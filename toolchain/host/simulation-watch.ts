import { basename } from "node:path";
import type { BuiltSimulation } from "./protocol.ts";

export class SimulationWatch {
  #first: BuiltSimulation | undefined;

  constructor(path: string) {
    this.#first = { path, name: basename(path), error: "This build has no bundler." };
  }

  async next(): Promise<BuiltSimulation | undefined> {
    const built = this.#first;
    this.stop();
    return built;
  }

  stop(): void {
    this.#first = undefined;
  }
}
