import type { Scene } from "retick";
import { CAMERA, HOOK, PARTS, SKY, WRECKER } from "./level.ts";
import { bodyOf, type State } from "./physics.ts";

export function draw(state: State, scene: Scene): void {
  // With the camera of `render`, clicks and marks also work on the picture of three.js.
  scene.view3d({ ...CAMERA, background: SKY });
  scene.line3d(HOOK, bodyOf(state, WRECKER).translation(), { stroke: "#8793a1", lineWidth: 2 });
  PARTS.forEach(({ form, colour }, id) => {
    const body = bodyOf(state, id);
    const position = body.translation();
    const style = { fill: colour, rotation: body.rotation(), of: `bodies[id=${id}]` };
    if (form.kind === "box") scene.box(position, form.size, style);
    else if (form.kind === "sphere") scene.sphere(position, form.radius, style);
    else if (form.kind === "capsule") scene.capsule(position, form.radius, form.length, style);
    else scene.mesh(form.vertices, form.indices, { ...style, position });
  });
}
