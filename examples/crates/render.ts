import type { RenderContext } from "retick";
import * as THREE from "three";
import { CAMERA, HOOK, PARTS, SKY, WRECKER, type Form } from "./level.ts";
import { bodyOf, type State } from "./physics.ts";

const [WIDTH, HEIGHT] = [800, 500];

function geometryOf(form: Form): THREE.BufferGeometry {
  if (form.kind === "box") return new THREE.BoxGeometry(...form.size);
  if (form.kind === "sphere") return new THREE.SphereGeometry(form.radius, 24, 16);
  if (form.kind === "capsule") return new THREE.CapsuleGeometry(form.radius, form.length, 8, 16);
  const geometry = new THREE.BufferGeometry().setIndex(form.indices);
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(form.vertices, 3));
  const faceted = geometry.toNonIndexed();
  faceted.computeVertexNormals();
  return faceted;
}

function sunlight(): THREE.DirectionalLight {
  const sun = new THREE.DirectionalLight("#fff3df", 2.2);
  sun.position.set(-6, 14, 9);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  Object.assign(sun.shadow.camera, { left: -11, right: 11, top: 11, bottom: -11 });
  return sun;
}

/** The scene of three.js is no part of the state. Each frame moves its meshes to where the bodies are. */
export function render({ canvas }: RenderContext): (state: State) => void {
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  renderer.setSize(WIDTH, HEIGHT, false);
  renderer.shadowMap.enabled = true;
  const camera = new THREE.PerspectiveCamera(CAMERA.fov, WIDTH / HEIGHT);
  camera.position.set(...CAMERA.position);
  camera.lookAt(...CAMERA.target);

  const meshes = PARTS.map(({ form, colour }) => {
    const mesh = new THREE.Mesh(geometryOf(form), new THREE.MeshLambertMaterial({ color: colour }));
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  });
  const hook = new THREE.Vector3(...HOOK);
  const rope = new THREE.Line(new THREE.BufferGeometry(), new THREE.LineBasicMaterial({ color: "#8793a1" }));
  const scene = new THREE.Scene().add(
    sunlight(),
    new THREE.HemisphereLight("#cfe2ff", "#3a3126", 1.4),
    rope,
    ...meshes,
  );
  scene.background = new THREE.Color(SKY);

  return (state) => {
    meshes.forEach((mesh, id) => {
      const body = bodyOf(state, id);
      mesh.position.copy(body.translation());
      mesh.quaternion.copy(body.rotation());
    });
    rope.geometry.setFromPoints([hook, meshes[WRECKER].position]);
    renderer.render(scene, camera);
  };
}
