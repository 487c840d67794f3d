import type { Drawing, Shape, Solid } from "retick";
import { plural } from "../../format.ts";
import type { Images } from "../../protocol/images.ts";

/** Why sprites are crossed out. Nothing is said while the images are still loading. */
function missingImagesOf({ shapes }: Drawing, images: Images | undefined): string[] {
  const names = new Set<string>();
  for (const shape of shapes) if (shape.kind === "rect" && shape.image) names.add(shape.image.name);
  return images
    ? [...names].filter((name) => !images.find(name)).map((name) => images.describeAbsence(name))
    : [];
}

function isAtNaN(drawn: Shape | Solid): boolean {
  if ("position" in drawn) {
    const { x, y, z } = drawn.position;
    return Number.isNaN(x) || Number.isNaN(y) || Number.isNaN(z);
  }
  return "x" in drawn && (Number.isNaN(drawn.x) || Number.isNaN(drawn.y));
}

/** An object whose position has become NaN would otherwise look as if it had been removed. */
function lostObjectsOf({ shapes, solids = [] }: Drawing): string[] {
  const paths = new Set(
    [...shapes.filter(isAtNaN), ...solids.filter(isAtNaN)].flatMap(({ path }) => path ?? []),
  );
  if (paths.size === 0) return [];
  const [first] = paths;
  const others = paths.size > 1 ? ` and ${plural(paths.size - 1, "more object")} are` : " is";
  return [`${first}${others} at NaN, and cannot be drawn.`];
}

/** What a drawing holds that the scene cannot show. */
export const noticesOfDrawing = (drawing: Drawing, images: Images | undefined): string[] => [
  ...missingImagesOf(drawing, images),
  ...lostObjectsOf(drawing),
];
