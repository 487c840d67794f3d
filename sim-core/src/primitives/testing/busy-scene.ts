// One scene that uses every primitive. Its hash must be the same on every engine.
import { Fixed, portableMath, Quat, Rotator, Transform, Vec2, Vec3 } from "../../math/index.ts";
import { Codec } from "../../state/index.ts";
import {
  BoundedList,
  descending,
  Entity,
  EntityPool,
  IdGenerator,
  Random,
  sortBy,
  sortById,
  SortedMap,
  SortedSet,
  Table,
  Tick,
  TickDelta,
} from "../index.ts";

const { add, mul, fromInt, parse } = Fixed;
const SHIP_LIMIT = 24;

interface Ship {
  id: bigint;
  entity: Entity;
  expires: Tick;
  body: Transform;
  spin: Rotator;
  velocity: Vec3;
  wake: Vec2;
}

export type Scene = ReturnType<typeof createScene>;

export function createScene() {
  return {
    tick: Tick.ZERO,
    random: new Random("busy scene"),
    ids: new IdGenerator(42, 3),
    pool: new EntityPool(SHIP_LIMIT),
    ships: new Map<Entity, Ship>(),
    stats: new Table(SHIP_LIMIT, { heat: "fixed", hits: "u8", target: "entity", glow: "f32" }),
    cells: new SortedMap<number[], Fixed>(),
    ranges: new SortedSet<Fixed>(),
    everHit: new Set<bigint>(),
    log: new BoundedList<string>(8),
    checksum: Fixed.ZERO,
  };
}

function spawn({ tick, random, ids, pool, ships, stats }: Scene): void {
  const entity = pool.create();
  const angle = (): Fixed => random.fixedRange(Fixed.neg(Fixed.PI), Fixed.PI);
  ships.set(entity, {
    id: ids.next(),
    entity,
    expires: Tick.add(tick, TickDelta.fromSeconds(random.fixedRange(parse("0.1"), Fixed.ONE), 60)),
    body: Transform.create({
      position: Vec3.scale(random.insideSphere(), fromInt(random.pick([10, 3000, 5_000_000]))),
      rotation: Quat.fromAxisAngle(random.unitVec3(), angle()),
    }),
    spin: Rotator.create(angle(), angle(), angle()),
    velocity: random.nextBoolean() ? Vec3.ZERO : random.unitVec3(),
    wake: random.chance(Fixed.HALF) ? Vec2.ZERO : Vec2.add(random.insideCircle(), random.unitVec2()),
  });
  stats.add(entity, { heat: random.nextFixed() });
}

function fly(ship: Ship, target: Ship): void {
  const way = Vec3.normalize(Transform.inverseApply(ship.body, target.body.position));
  const rotation = Quat.slerp(Quat.IDENTITY, Rotator.toQuat(ship.spin), parse("0.05"));
  ship.body = Transform.compose(ship.body, Transform.create({ position: { ...ship.velocity }, rotation }));
  ship.velocity = Vec3.lerp(ship.velocity, Vec3.cross(way, Rotator.forward(ship.spin)), parse("0.2"));
  ship.spin = Rotator.lerp(ship.spin, Rotator.fromQuat(Quat.inverse(target.body.rotation)), parse("0.1"));
  ship.wake = Vec2.moveToward(
    Vec2.rotate(ship.wake, ship.spin.yaw),
    Vec2.fromAngle(ship.spin.roll),
    Fixed.HALF,
  );
}

/** Every function of Fixed on a value of any size, folded into one that wraps. */
function churn(sum: Fixed, value: Fixed, fraction: Fixed): Fixed {
  const size = Fixed.max(Fixed.abs(value), Fixed.EPSILON);
  const { floor, ceil, round, trunc, sign, sin, cos, tan, atan, exp } = Fixed;
  const results = [
    ...[floor, ceil, round, trunc, sign, sin, cos, tan, atan, exp].map((each) => each(value)),
    ...[Fixed.sub, mul, Fixed.div, Fixed.mod, Fixed.atan2, Fixed.min].map((each) => each(sum, size)),
    ...[
      Fixed.sqrt(size),
      Fixed.log(size),
      Fixed.pow(size, fraction),
      Fixed.asin(fraction),
      Fixed.acos(fraction),
    ],
  ];
  return results.reduce((total, result) => add(mul(total, fromInt(31)), result), sum);
}

function measure(scene: Scene, ship: Ship, target: Ship): void {
  const { stats, cells, ranges } = scene;
  const { position } = ship.body;
  const cell = [Fixed.toInt(position.x) >> 10, Fixed.toInt(position.y) >> 10];
  const heat = Random.stream(7, "cell", ...cell).nextFixed();
  cells.set(cell, add(cells.get(cell) ?? Fixed.ZERO, heat));
  ranges.add(Vec3.distance(position, target.body.position));
  stats.set(ship.entity, "heat", Fixed.lerp(stats.get(ship.entity, "heat"), heat, Fixed.HALF));
  stats.set(ship.entity, "target", target.entity);
  stats.set(ship.entity, "glow", portableMath.exp(scene.random.nextFloat()));
  stats.columns.hits[Entity.index(target.entity)]++;
  scene.everHit.add(target.id);
  scene.checksum = churn(scene.checksum, Vec3.dot(position, target.body.position), heat);
}

export function stepScene(scene: Scene): void {
  const { pool, ships, stats, random, ranges, log } = scene;
  scene.tick = Tick.next(scene.tick);
  while (pool.size < SHIP_LIMIT) spawn(scene);
  const ordered = sortById([...ships.values()]);
  const targets = random.shuffle([...ordered]);
  for (const [position, ship] of ordered.entries()) {
    fly(ship, targets[position]);
    measure(scene, ship, targets[position]);
  }
  const expired = ordered.filter((ship) => ship.expires <= scene.tick);
  for (const { entity } of sortBy(
    expired,
    descending((ship) => ship.body.position.z),
    (ship) => ship.id,
  )) {
    if (log.isFull) log.removeAt(random.range(0, log.length));
    log.push(`${Entity.toString(entity)} at ${Fixed.toString(ships.get(entity)!.body.position.x)}`);
    for (const holder of [ships, stats]) holder.delete(entity);
    pool.destroy(entity);
  }
  while (ranges.size > 64) ranges.delete(ranges.first()!);
}

export default function sceneHash(tickCount: number): number {
  const scene = createScene();
  for (let tick = 0; tick < tickCount; tick++) stepScene(scene);
  return new Codec().hash(scene);
}
