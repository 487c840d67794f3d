import { equalBytes } from "../bits/equal-bytes.ts";
import { memoryOf, type Binary } from "../state/binary.ts";
import { groupByMemory, offsetOf, storedBytes } from "../state/codec/memory-layout.ts";
import { kindOf } from "../state/kinds.ts";
import { findHomes, segmentsOfHome } from "../state/paths/homes.ts";
import { formatPath, ROOT_PATH } from "../state/paths/segments.ts";
import type { Change } from "./change.ts";

interface View {
  binary: Binary;
  path: string;
  group: Binary[];
  /** Where it lies in a shared buffer, in words. */
  place: string;
}

/** For states that look the same in every field and hash differently: finds what tells them apart. */
export function findStorageChanges(a: object, b: object): Change[] {
  const viewsOfB = new Map(viewsOf(b).map((view) => [view.path, view]));
  const changes: Change[] = [];
  for (const { binary, path, group, place } of viewsOf(a)) {
    const other = viewsOfB.get(path);
    if (other === undefined) continue;
    const values = { a: binary, b: other.binary };
    if (place !== other.place)
      changes.push({ path, kind: "sharing", ...values, note: `${place} in A, ${other.place} in B` });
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

function viewsOf(data: object): View[] {
  const paths = new Map<Binary, string>();
  for (const [value, home] of findHomes(data)) {
    if (kindOf(value) === "binary") paths.set(value as Binary, formatPath(segmentsOfHome(home)));
  }
  const groups = groupByMemory([...paths.keys()]);
  return Array.from(paths, ([binary, path]) => {
    const group = groups.get(memoryOf(binary))!;
    const sharer = paths.get(group[group[0] === binary ? 1 : 0]);
    const place =
      sharer === undefined
        ? "a buffer of its own"
        : `byte ${offsetOf(binary)} of a buffer shared with ${sharer}`;
    return { binary, path, group, place };
  });
}
