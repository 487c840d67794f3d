import { randomUUID } from "node:crypto";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { RetickError } from "retick";

/** Writes all or nothing, and never over one of `openPaths`, by whatever name or link. */
export async function saveFile(path: string, bytes: Uint8Array, openPaths: string[]): Promise<void> {
  const target = await stat(path).catch(() => undefined);
  for (const openPath of openPaths) {
    const open = await stat(openPath).catch(() => undefined);
    if (target && open && target.dev === open.dev && target.ino === open.ino) {
      throw new RetickError(
        "bad-input",
        `${basename(path)} is open, and Retick never changes a replay. Save under another name.`,
      );
    }
  }
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, bytes);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
