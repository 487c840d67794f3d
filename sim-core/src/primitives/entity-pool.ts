import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import { checkInteger } from "./check-integer.ts";
import { Entity } from "./entity.ts";

// In `links`, where an index would stand.
const END = -1;
const ALIVE = -2;

interface Queue {
  first: number;
  last: number;
}

/**
 * Hands out entities, and reuses their indexes in the order in which they were freed. An index that has been
 * through all 256 generations is reused only when no other is left, so until then a stale handle cannot be
 * mistaken for a live one.
 */
export class EntityPool {
  /** Every index is below this. */
  readonly capacity: number;
  /** How many entities are alive. Read it only. */
  size = 0;
  /** By index: the generation that is alive, or that comes next. */
  private readonly generations: number[] = [];
  /** By index: `ALIVE`, or the index that follows in its queue. */
  private readonly links: number[] = [];
  private readonly freed: Queue = { first: END, last: END };
  private readonly resting: Queue = { first: END, last: END };

  constructor(capacity: number = Entity.MAX_INDEX) {
    checkInteger("A pool's capacity", capacity, 0, Entity.MAX_INDEX);
    this.capacity = capacity;
  }

  get [CORE_TYPE](): string {
    return "EntityPool";
  }

  create(): Entity {
    const index = this.takeIndex();
    this.links[index] = ALIVE;
    this.size++;
    return Entity.create(index, this.generations[index]);
  }

  /** Returns false, and changes nothing, if the handle is stale. */
  destroy(entity: Entity): boolean {
    if (!this.isAlive(entity)) return false;
    const index = Entity.index(entity);
    this.generations[index] = Entity.generation(Entity.nextGeneration(entity));
    const queue = this.generations[index] === 0 ? this.resting : this.freed;
    if (queue.last === END) queue.first = index;
    else this.links[queue.last] = index;
    queue.last = index;
    this.links[index] = END;
    this.size--;
    return true;
  }

  isAlive(entity: Entity): boolean {
    if (!Entity.isValid(entity)) return false;
    const index = Entity.index(entity);
    return this.links[index] === ALIVE && this.generations[index] === Entity.generation(entity);
  }

  /** The living entities, by index. */
  *[Symbol.iterator](): IterableIterator<Entity> {
    for (let index = 0; index < this.links.length; index++) {
      if (this.links[index] === ALIVE) yield Entity.create(index, this.generations[index]);
    }
  }

  private takeIndex(): number {
    if (this.freed.first !== END) return this.dequeue(this.freed);
    if (this.generations.length < this.capacity) return this.generations.push(0) - 1;
    if (this.resting.first !== END) return this.dequeue(this.resting);
    throw new RetickError(
      "limit",
      `All ${this.capacity} entities of the pool are alive. Destroy some, or give it a larger capacity.`,
    );
  }

  private dequeue(queue: Queue): number {
    const index = queue.first;
    queue.first = this.links[index];
    if (queue.first === END) queue.last = END;
    return index;
  }
}

coreClasses.EntityPool = EntityPool;
