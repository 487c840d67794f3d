import { Codec } from "../../state/index.ts";
import { classes, GraphMaker } from "../../state/testing/graphs.ts";

const [writer, reader] = [new Codec({ classes }), new Codec()];

/** Inert copies of a graph before and after up to three changes. */
export function changedGraphs(seed: number): [unknown, unknown] {
  const maker = new GraphMaker(seed);
  const graph = maker.root();
  const before = reader.decode(writer.encode(graph));
  for (let count = seed % 4; count > 0; count--) maker.mutate();
  return [before, reader.decode(writer.encode(graph))];
}
