import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withFile } from "../../toolchain/node/file-errors.ts";
import type { FileSource } from "../../toolchain/node/index.ts";

let folder: string | undefined;
let copyCount = 0;

function createFolder(): string {
  const path = mkdtempSync(join(tmpdir(), "retick-piped-"));
  process.once("exit", () => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** A job in another thread opens its replays again. A pipe can be read only once, so it gets a copy. */
export function pathToReopen(path: string, source: FileSource): string {
  if (withFile("read", path, () => statSync(path)).isFile()) return path;
  return withFile("write", tmpdir(), () => {
    const copy = join((folder ??= createFolder()), `${++copyCount}.replay`);
    writeFileSync(copy, source.read(0, source.size));
    return copy;
  });
}
