import { Random } from "retick";
import { makeUnits, type Unit } from "../../workloads/moving-units.ts";

export interface World {
  units: Unit[];
}

/** Equal counts give equal worlds that share no object. */
export function createWorld(unitCount: number): World {
  return { units: makeUnits(unitCount, new Random(1)) };
}

export function moveUnits({ units }: World): void {
  for (const { pos, vel } of units) {
    pos.x += vel.x;
    pos.y += vel.y;
  }
}

export function columnsOf({ units }: World): Record<string, Int32Array | Uint8Array | Float64Array> {
  return {
    id: Int32Array.from(units, (unit) => unit.id),
    team: Uint8Array.from(units, (unit) => unit.team),
    hp: Int32Array.from(units, (unit) => unit.hp),
    x: Float64Array.from(units, (unit) => unit.pos.x),
    y: Float64Array.from(units, (unit) => unit.pos.y),
    vx: Float64Array.from(units, (unit) => unit.vel.x),
    vy: Float64Array.from(units, (unit) => unit.vel.y),
    kind: Uint8Array.from(units, (unit) => unit.kind.charCodeAt(0)),
  };
}

const floats = new Float64Array(4);
const words = new Int32Array(floats.buffer);

/** What a game would write for itself: it knows the fields, and checks no types, keys or sharing. */
export function hashByHand({ units }: World): number {
  let hash = 0;
  const mix = (word: number): number => Math.imul(hash ^ word, 0x0100_0193);
  for (const { id, team, hp, pos, vel, kind } of units) {
    floats[0] = pos.x;
    floats[1] = pos.y;
    floats[2] = vel.x;
    floats[3] = vel.y;
    hash = mix(id);
    hash = mix(team);
    hash = mix(hp);
    for (let index = 0; index < words.length; index++) hash = mix(words[index]);
    for (let index = 0; index < kind.length; index++) hash = mix(kind.charCodeAt(index));
  }
  return hash;
}
