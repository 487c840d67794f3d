import RAPIER from "@dimforge/rapier3d-deterministic-compat";
import { HOOK, PARTS, PORTER, WRECKER, type Form, type Part } from "./level.ts";

export interface State {
  world: RAPIER.World;
  /** Rapier's handle of each part's body. */
  handles: number[];
  /** How many parts have gone over the edge. */
  fallen: number;
}

export const bodyOf = ({ world, handles }: State, id: number): RAPIER.RigidBody =>
  world.getRigidBody(handles[id]);

function colliderOf(form: Form): RAPIER.ColliderDesc {
  if (form.kind === "box")
    return RAPIER.ColliderDesc.cuboid(form.size[0] / 2, form.size[1] / 2, form.size[2] / 2);
  if (form.kind === "sphere") return RAPIER.ColliderDesc.ball(form.radius);
  if (form.kind === "capsule") return RAPIER.ColliderDesc.capsule(form.length / 2, form.radius);
  return RAPIER.ColliderDesc.trimesh(new Float32Array(form.vertices), new Uint32Array(form.indices));
}

function addPart(world: RAPIER.World, { form, start, density }: Part): RAPIER.RigidBody {
  const description = density ? RAPIER.RigidBodyDesc.dynamic() : RAPIER.RigidBodyDesc.fixed();
  const body = world.createRigidBody(description.setTranslation(...start));
  world.createCollider(colliderOf(form).setDensity(density ?? 0), body);
  return body;
}

export function buildYard(): State {
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  const bodies = PARTS.map((part) => addPart(world, part));
  bodies[PORTER].lockRotations(true, true);
  const hook = world.createRigidBody(RAPIER.RigidBodyDesc.fixed().setTranslation(...HOOK));
  const [x, y, z] = HOOK.map((coordinate, axis) => coordinate - PARTS[WRECKER].start[axis]);
  world.createImpulseJoint(
    RAPIER.JointData.spherical({ x: 0, y: 0, z: 0 }, { x, y, z }),
    hook,
    bodies[WRECKER],
    true,
  );
  return { world, handles: bodies.map(({ handle }) => handle), fallen: 0 };
}
