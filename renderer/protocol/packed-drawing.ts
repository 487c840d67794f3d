import type { Drawing, DrawnRotation, DrawnVector, Shape, ShapeGeometry, Solid, SolidGeometry } from "retick";

/** What a scene shows of a tick: what `draw` drew, or else the automatic dots. */
export interface ShownDrawing extends Drawing {
  /** Set for automatic dots: their kinds, the most frequent first. */
  legend?: { name: string; colour: string; count: number }[];
}

/** A drawing as it crosses from the worker. Posting an object for each shape would take as long as simulating it. */
export interface PackedDrawing extends Omit<ShownDrawing, "shapes" | "solids"> {
  /** For each shape and solid its kind, its geometry and its style. A text stands as its length, a colour as its position. */
  numbers: Float64Array;
  /** The paths, labels and texts, end to end. */
  texts: string;
  colours: string[];
  /** The shapes and solids that cross whole, since they are few or consist of typed arrays. */
  whole: (Shape | Solid)[];
}

const KINDS = ["circle", "rect", "path", "text", "box", "sphere", "capsule", "line", "mesh"] as const;
const FIRST_SOLID_KIND = KINDS.indexOf("box");
const ALIGNS = ["left", "center", "right"] as const;
const ABSENT = -1;

export function packDrawing({ shapes, solids = [], ...views }: ShownDrawing): PackedDrawing {
  const numbers: number[] = [];
  const texts: string[] = [];
  const colours = new Map<string, number>();
  const whole: (Shape | Solid)[] = [];
  const addText = (text: string | undefined): number => (text && texts.push(text), text?.length ?? ABSENT);
  const addColour = (colour: string | undefined): number =>
    colour === undefined ? ABSENT : (colours.get(colour) ?? colours.set(colour, colours.size).size - 1);
  const addVector = ({ x, y, z }: DrawnVector): number => numbers.push(x, y, z);

  function add(shape: Shape | Solid): void {
    if (shape.kind === "mesh" || (shape.kind === "rect" && shape.grid))
      return void (numbers.push(ABSENT), whole.push(shape));
    numbers.push(KINDS.indexOf(shape.kind));
    if (shape.kind === "circle") numbers.push(shape.x, shape.y, shape.radius);
    else if (shape.kind === "rect") {
      numbers.push(shape.x, shape.y, shape.width, shape.height, shape.angle, addText(shape.image?.name));
      const { source, flipX, flipY } = shape.image ?? {};
      if (shape.image) numbers.push(flipX ? 1 : 0, flipY ? 1 : 0, source ? 1 : 0);
      if (source) numbers.push(source.x, source.y, source.width, source.height);
    } else if (shape.kind === "text")
      numbers.push(shape.x, shape.y, addText(shape.text), shape.size ?? NaN, ALIGNS.indexOf(shape.align));
    else if (shape.kind === "path") {
      numbers.push(shape.points.length, Number(shape.closed));
      for (const coordinate of shape.points) numbers.push(coordinate);
    } else if (shape.kind === "line") {
      numbers.push(shape.points.length);
      shape.points.forEach(addVector);
    } else {
      addVector(shape.position);
      numbers.push(shape.rotation?.w ?? NaN);
      if (shape.rotation) addVector(shape.rotation);
      if (shape.kind === "box") addVector(shape.size);
      else numbers.push(shape.radius);
      if (shape.kind === "capsule") addVector(shape.axis);
    }
    numbers.push(addText(shape.path), addText(shape.label), addColour(shape.fill), addColour(shape.stroke));
    numbers.push(shape.lineWidth ?? NaN, shape.opacity ?? NaN);
  }

  shapes.forEach(add);
  solids.forEach(add);
  return {
    ...views,
    numbers: new Float64Array(numbers),
    texts: texts.join(""),
    colours: [...colours.keys()],
    whole,
  };
}

export function unpackDrawing({ numbers, texts, colours, whole, ...views }: PackedDrawing): ShownDrawing {
  let at = 0;
  let textAt = 0;
  let wholeAt = 0;
  const next = (): number => numbers[at++];
  const nextIfAny = (): number | undefined => (Number.isNaN(numbers[at++]) ? undefined : numbers[at - 1]);
  const nextText = (length = next()): string | undefined =>
    length < 0 ? undefined : texts.slice(textAt, (textAt += length));
  const nextColour = (position = next()): string | undefined =>
    position < 0 ? undefined : colours[position];
  const nextVector = (): DrawnVector => ({ x: next(), y: next(), z: next() });
  const nextRotation = (w = nextIfAny()): DrawnRotation | undefined =>
    w === undefined ? undefined : { x: next(), y: next(), z: next(), w };

  function nextRect(): ShapeGeometry {
    const rect = {
      kind: "rect" as const,
      x: next(),
      y: next(),
      width: next(),
      height: next(),
      angle: next(),
    };
    const name = nextText();
    if (name === undefined) return rect;
    const [flipX, flipY] = [next() === 1 || undefined, next() === 1 || undefined];
    const source = next() === 1 ? { x: next(), y: next(), width: next(), height: next() } : undefined;
    return Object.assign(rect, { image: { name, flipX, flipY, source } });
  }

  function nextGeometry(kind: (typeof KINDS)[number]): ShapeGeometry | SolidGeometry {
    if (kind === "circle") return { kind, x: next(), y: next(), radius: next() };
    if (kind === "rect") return nextRect();
    if (kind === "text") {
      const [x, y, text = ""] = [next(), next(), nextText()];
      return { kind, x, y, text, size: nextIfAny(), align: ALIGNS[next()] ?? "left" };
    }
    if (kind === "sphere") return { kind, position: nextVector(), rotation: nextRotation(), radius: next() };
    if (kind === "box") return { kind, position: nextVector(), rotation: nextRotation(), size: nextVector() };
    if (kind === "capsule")
      return { kind, position: nextVector(), rotation: nextRotation(), radius: next(), axis: nextVector() };
    const count = Math.max(0, Math.min(next(), numbers.length));
    if (kind === "line") return { kind, points: Array.from({ length: count }, nextVector) };
    const closed = next() === 1;
    return { kind: "path", points: Array.from(numbers.subarray(at, (at += count))), closed };
  }

  function nextShape(kindIndex = next()): Shape | Solid {
    if (kindIndex === ABSENT) return whole[wholeAt++];
    const shape: Shape | Solid = nextGeometry(KINDS[kindIndex]);
    shape.path = nextText();
    shape.label = nextText();
    shape.fill = nextColour();
    shape.stroke = nextColour();
    shape.lineWidth = nextIfAny();
    shape.opacity = nextIfAny();
    return shape;
  }

  const drawing: ShownDrawing = { ...views, shapes: [] };
  while (at < numbers.length) {
    const shape = nextShape();
    if (KINDS.indexOf(shape.kind) < FIRST_SOLID_KIND) drawing.shapes.push(shape as Shape);
    else (drawing.solids ??= []).push(shape as Solid);
  }
  return drawing;
}
