import { equalBytes } from "../bits/equal-bytes.ts";
import { memoryOf, offsetOf, type Binary } from "../state/binary.ts";
import { groupByMemory, storedBytes } from "../state/codec/memory-layout.ts";
import { kindOf } from "../state/kinds.ts";
import { createPathFormatter, findCanonicalPaths } from "../state/paths/canonical-paths.ts";
import { ROOT_PATH } from "../state/paths/segments.ts";
import type { Change } from "./change.ts";

interface LocatedBinary {
  binary: Binary;
  path: string;
  /** All that share its buffer, itself included. */
  group: Binary[];
  /** Another of those, by its index among the state's binaries, or -1. */
  partnerIndex: number;
}

/**
 * For states that look the same in every field and hash differently: finds what tells them apart. Such states have
 * their binaries in the same order.
 */
export function findStorageChanges(a: object, b: object, countsRepeats: boolean): Change[] {
  const [ofA, ofB] = [binariesOf(a, countsRepeats), binariesOf(b, countsRepeats)];
  const changes: Change[] = [];
  for (let index = 0; index < Math.min(ofA.length, ofB.length); index++) {
    const [inA, inB] = [ofA[index], ofB[index]];
    const report = (note: string): void =>
      void changes.push({ path: inA.path, kind: "sharing", a: inA.binary, b: inB.binary, note });
    const isMoved = inA.partnerIndex >= 0 && offsetOf(inA.binary) !== offsetOf(inB.binary);
    if (inA.partnerIndex !== inB.partnerIndex || isMoved)
      report(`${describeMemory(inA, ofA)} in A, ${describeMemory(inB, ofB)} in B`);
    else if (inA.binary === inA.group[0] && !equalBytes(storedBytes(inA.group), storedBytes(inB.group)))
      report("its shared buffer differs in bytes outside all its views");
  }
  const note = "the states are stored differently, though no field differs";
  return changes.length > 0 ? changes : [{ path: ROOT_PATH, kind: "type", a, b, note }];
}

function binariesOf(data: object, countsRepeats: boolean): LocatedBinary[] {
  const nodes = [...findCanonicalPaths(data).values()].filter(({ value }) => kindOf(value) === "binary");
  const indexes = new Map(nodes.map(({ value }, index) => [value as Binary, index]));
  const groups = groupByMemory([...indexes.keys()]);
  const pathOf = createPathFormatter(countsRepeats);
  return Array.from(indexes, ([binary, index]) => {
    const group = groups.get(memoryOf(binary))!;
    const partnerIndex = indexes.get(group[group[0] === binary ? 1 : 0]) ?? -1;
    return { binary, path: pathOf(nodes[index]), group, partnerIndex };
  });
}

function describeMemory({ binary, partnerIndex }: LocatedBinary, all: LocatedBinary[]): string {
  if (partnerIndex < 0) return "an unshared buffer";
  return `byte ${offsetOf(binary)} of a buffer shared with ${all[partnerIndex].path}`;
}
