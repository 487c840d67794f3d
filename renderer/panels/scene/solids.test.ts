import { SceneRecorder } from "../../../sim-core/src/simulation/drawing.ts";
import {
  Quaternion,
  Euler,
  PerspectiveCamera,
  Vector3,
  Raycaster,
  Mesh,
  BoxGeometry,
  CapsuleGeometry,
  SphereGeometry,
  TorusKnotGeometry,
  Vector2,
} from "three";
import { expect, test } from "vitest";
import { extentOf, fittedOrbitOf, gameOrbitOf, withoutStrays } from "../../space.ts";
import { lensOf, toScreen, toView } from "./lens.ts";
import { Raster } from "./raster.ts";
import { fillSolids, solidPathAt } from "./solids.ts";

const FRAME = { x: 0, y: 0, width: 120, height: 90 };

function staged(view, draw) {
  const scene = new SceneRecorder();
  scene.view3d(view);
  draw(scene);
  const drawing = scene.finish(() => ({}));
  const { up, fov } = drawing.view3d;
  const lens = lensOf(gameOrbitOf(drawing, up), up, FRAME, fov);
  const raster = new Raster(FRAME.width, FRAME.height);
  raster.clear(lens);
  fillSolids(raster, drawing.solids, { colourOf: () => -1, dotRadius: 2 });
  const screenOf = (x, y, z) => toScreen(lens, toView(lens, { x, y, z }));
  const pixelCount = (id) => raster.ids.filter((each) => each === id).length;
  return { solids: drawing.solids, lens, raster, screenOf, pixelCount };
}

test.each([
  { up: "y", position: [4, 3, 6] },
  { up: "y", position: [-3, -4, 2] },
  { up: "z", position: [1.5, -3, 1] },
])("each pixel shows the solid that a ray of three.js hits first, from $position", ({ up, position }) => {
  const rotation = new Quaternion().setFromEuler(new Euler(0.4, 0.9, -0.6));
  const knot = new TorusKnotGeometry(0.8, 0.3, 24, 5);
  // They all pierce each other, and the floor reaches behind the camera.
  const meshes = [
    new BoxGeometry(40, 0.2, 40),
    new BoxGeometry(1, 2, 3),
    new SphereGeometry(1, 32, 24),
    new CapsuleGeometry(0.5, 3, 8, 24),
    knot,
  ].map((geometry) => new Mesh(geometry));
  meshes[4].scale.set(1.3, 0.8, 1);
  meshes.forEach((mesh, index) => {
    if (index > 0) mesh.quaternion.copy(rotation);
    mesh.position.set([0, 0, 1.2, -1.2, 0.5][index], 0, [0, 0, 0, 0.5, 1.5][index]);
    mesh.updateMatrixWorld();
  });
  const { raster, pixelCount } = staged({ up, position, target: [0, 0.2, 0], fov: 55 }, (scene) => {
    scene.box(meshes[0].position, [40, 0.2, 40]);
    scene.box(meshes[1].position, [1, 2, 3], { rotation });
    scene.sphere(meshes[2].position, 1);
    scene.capsule(meshes[3].position, 0.5, 3, { rotation });
    const { position, scale } = meshes[4];
    scene.mesh(knot.attributes.position.array, knot.index.array, { position, rotation, scale });
  });
  const camera = new PerspectiveCamera(55, FRAME.width / FRAME.height);
  camera.up = up === "y" ? new Vector3(0, 1, 0) : new Vector3(0, 0, 1);
  camera.position.fromArray(position);
  camera.lookAt(0, 0.2, 0);
  camera.updateMatrixWorld();
  const ray = new Raycaster();
  let [rayCount, wrongCount] = [0, 0];
  for (let at = 0; at < raster.ids.length; at += 7, rayCount++) {
    const [x, y] = [
      ((at % FRAME.width) + 0.5) / FRAME.width,
      (Math.floor(at / FRAME.width) + 0.5) / FRAME.height,
    ];
    ray.setFromCamera(new Vector2(2 * x - 1, 1 - 2 * y), camera);
    if (meshes.indexOf(ray.intersectObjects(meshes)[0]?.object) !== raster.ids[at]) wrongCount++;
  }
  expect(meshes.filter((_, id) => pixelCount(id) > 10).length).toBeGreaterThanOrEqual(4);
  // The round solids of three.js are made of triangles.
  expect(wrongCount / rayCount).toBeLessThan(0.003);
});

test("a crate that falls goes down the screen, sinks into the floor, and comes out below it", () => {
  const views = [2, 0, -0.8, -4].map((y) => {
    const { pixelCount, screenOf } = staged({ position: [0, 5, 12] }, (scene) => {
      scene.box([0, y, 0], 1);
      scene.box([0, -0.05, 0], [8, 0.1, 8]);
    });
    return { pixels: pixelCount(0), row: screenOf(0, y, 0).y };
  });
  const [above, sunk, under, below] = views.map(({ pixels }) => pixels);
  expect([sunk > 0 && sunk < above * 0.75, under, below > 20]).toEqual([true, 0, true]);
  expect(views.map(({ row }) => row)).toEqual(views.map(({ row }) => row).sort((a, b) => a - b));
});

test("a line is hidden only where a solid is in front of it, and not by the face that it lies on", () => {
  const { raster, lens } = staged({ position: [0, 2, 10] }, (scene) => scene.box([0, 0, 0], 2));
  function partsOf(from, to) {
    const parts = [];
    raster.traceSegment(toView(lens, from), toView(lens, to), (_from, _to, isHidden) => parts.push(isHidden));
    return parts;
  }
  expect(partsOf({ x: -4, y: 0, z: -2 }, { x: 4, y: 0, z: -2 })).toEqual([false, true, false]);
  expect(partsOf({ x: -4, y: 1, z: 0 }, { x: 4, y: 1, z: 0 })).toEqual([false]);
  expect(partsOf({ x: 2, y: 1, z: 1e9 }, { x: 2, y: 1, z: -1e9 })).toEqual([false]);
  expect(partsOf({ x: NaN, y: 0, z: 0 }, { x: 1, y: 0, z: 0 })).toEqual([]);
});

test("a click picks what is seen, through glass, and prefers a small solid that it just misses", () => {
  const { solids, lens, screenOf } = staged({ position: [0, 0, 10] }, (scene) => {
    scene.box([0, 0, 0], [6, 6, 1], { of: "wall" });
    scene.sphere([0, 0, -3], 1, { of: "behind" });
    scene.sphere([2, 2, 1], 0, { of: "dot" });
    scene.box([0, 0, 2], [2, 2, 0.1], { of: "glass", opacity: 0.2 });
    scene.line3d([-5, -4, 0], [-5, 4, 0], { of: "rope" });
    scene.sphere([NaN, 0, 0], 1, { of: "lost" });
  });
  const points = [screenOf(0, 0, 0), screenOf(2.3, 2, 1), screenOf(-5, 1, 0), screenOf(5.5, 0, 0)];
  expect(points.map((point) => solidPathAt(solids, lens, point, 8, 2))).toEqual([
    "wall",
    "dot",
    "rope",
    undefined,
  ]);
});

test("the camera fits a scene without the crate that has fallen far out of it", () => {
  const { solids } = staged({ position: [0, 0, 1] }, (scene) => {
    for (let x = 0; x < 12; x++) scene.box([x, 0, 0], 1);
    scene.box([0, -900, 0], 1);
  });
  expect(fittedOrbitOf(extentOf(withoutStrays(solids))).target).toEqual({ x: 5.5, y: 0, z: 0 });
});
