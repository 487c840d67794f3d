import type { Drawing, Shape, ShapeGeometry } from "retick";

/** A drawing as it crosses from the worker. Posting an object for each shape would take as long as simulating it. */
export interface PackedDrawing {
  view: Drawing["view"];
  /** For each shape its kind, its geometry and its style. A text stands as its length, a colour as its position. */
  numbers: Float64Array;
  /** The shapes' paths and texts, end to end. */
  texts: string;
  colours: string[];
}

const KINDS = ["circle", "rect", "path", "text"] as const;
const ALIGNS = ["left", "center", "right"] as const;
const ABSENT = -1;

export function packDrawing({ view, shapes }: Drawing): PackedDrawing {
  const numbers: number[] = [];
  const texts: string[] = [];
  const colours = new Map<string, number>();
  const addText = (text: string | undefined): number => (texts.push(text ?? ""), text?.length ?? ABSENT);
  const addColour = (colour: string | undefined): number =>
    colour === undefined ? ABSENT : (colours.get(colour) ?? colours.set(colour, colours.size).size - 1);

  for (const shape of shapes) {
    numbers.push(KINDS.indexOf(shape.kind));
    if (shape.kind === "circle") numbers.push(shape.x, shape.y, shape.radius);
    else if (shape.kind === "rect") numbers.push(shape.x, shape.y, shape.width, shape.height, shape.angle);
    else if (shape.kind === "text")
      numbers.push(shape.x, shape.y, addText(shape.text), shape.size ?? NaN, ALIGNS.indexOf(shape.align));
    else {
      numbers.push(shape.points.length, Number(shape.closed));
      for (const coordinate of shape.points) numbers.push(coordinate);
    }
    numbers.push(addText(shape.path), addColour(shape.fill), addColour(shape.stroke));
    numbers.push(shape.lineWidth ?? NaN, shape.opacity ?? NaN);
  }
  return { view, numbers: new Float64Array(numbers), texts: texts.join(""), colours: [...colours.keys()] };
}

export function unpackDrawing({ view, numbers, texts, colours }: PackedDrawing): Drawing {
  let at = 0;
  let textAt = 0;
  const next = (): number => numbers[at++];
  const nextIfAny = (): number | undefined => (Number.isNaN(numbers[at++]) ? undefined : numbers[at - 1]);
  const nextText = (length = next()): string | undefined =>
    length < 0 ? undefined : texts.slice(textAt, (textAt += length));
  const nextColour = (position = next()): string | undefined =>
    position < 0 ? undefined : colours[position];

  function nextGeometry(): ShapeGeometry {
    const kind = KINDS[next()];
    if (kind === "circle") return { kind, x: next(), y: next(), radius: next() };
    if (kind === "rect") return { kind, x: next(), y: next(), width: next(), height: next(), angle: next() };
    if (kind === "text") {
      const [x, y, text = ""] = [next(), next(), nextText()];
      return { kind, x, y, text, size: nextIfAny(), align: ALIGNS[next()] ?? "left" };
    }
    const [count, closed] = [Math.max(0, next()), next() === 1];
    return { kind: "path", points: Array.from(numbers.subarray(at, (at += count))), closed };
  }

  const shapes: Shape[] = [];
  while (at < numbers.length) {
    const shape: Shape = nextGeometry();
    shape.path = nextText();
    shape.fill = nextColour();
    shape.stroke = nextColour();
    shape.lineWidth = nextIfAny();
    shape.opacity = nextIfAny();
    shapes.push(shape);
  }
  return { view, shapes };
}
