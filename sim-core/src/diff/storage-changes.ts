import { equalBytes } from "../bits/equal-bytes.ts";
import { memoryOf, type Binary } from "../state/binary.ts";
import { groupByMemory, offsetOf, storedBytes } from "../state/codec/memory-layout.ts";
import { kindOf } from "../state/kinds.ts";
import { findCanonicalPaths, segmentsOfNode } from "../state/paths/canonical-paths.ts";
import { formatPath, ROOT_PATH } from "../state/paths/segments.ts";
import type { Change } from "./change.ts";

interface LocatedBinary {
  binary: Binary;
  path: string;
  group: Binary[];
  /** Where it lies in a shared buffer, in words. */
  memoryNote: string;
}

/** For states that look the same in every field and hash differently: finds what tells them apart. */
export function findStorageChanges(a: object, b: object): Change[] {
  const binariesOfB = new Map(binariesOf(b).map((view) => [view.path, view]));
  const changes: Change[] = [];
  for (const { binary, path, group, memoryNote } of binariesOf(a)) {
    const other = binariesOfB.get(path);
    if (other === undefined) continue;
    const values = { a: binary, b: other.binary };
    if (memoryNote !== other.memoryNote)
      changes.push({
        path,
        kind: "sharing",
        ...values,
        note: `${memoryNote} in A, ${other.memoryNote} in B`,
      });
    else if (binary === group[0] && !equalBytes(storedBytes(group), storedBytes(other.group))) {
      changes.push({
        path,
        kind: "sharing",
        ...values,
        note: "its shared buffer differs in bytes that no view shows",
      });
    }
  }
  const note = "the states are stored differently, though no field differs";
  return changes.length > 0 ? changes : [{ path: ROOT_PATH, kind: "type", a, b, note }];
}

function binariesOf(data: object): LocatedBinary[] {
  const paths = new Map<Binary, string>();
  for (const [value, node] of findCanonicalPaths(data)) {
    if (kindOf(value) === "binary") paths.set(value as Binary, formatPath(segmentsOfNode(node)));
  }
  const groups = groupByMemory([...paths.keys()]);
  return Array.from(paths, ([binary, path]) => {
    const group = groups.get(memoryOf(binary))!;
    const otherPath = paths.get(group[group[0] === binary ? 1 : 0]);
    const memoryNote =
      otherPath === undefined
        ? "a buffer of its own"
        : `byte ${offsetOf(binary)} of a buffer shared with ${otherPath}`;
    return { binary, path, group, memoryNote };
  });
}
