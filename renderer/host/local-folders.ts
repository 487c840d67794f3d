// A browser gives a folder as the files in it, and never says where it is.
import type { OpenResult } from "./host.ts";
import type { LocalFiles } from "./local-files.ts";

/** As on the command line: the ending counts in any case, and packages are skipped. */
const isReplay = (path: string): boolean =>
  /\.replay$/i.test(path) && !path.split("/").includes("node_modules");

/** Each path starts with the folder's own name, which the runs' names leave out. */
function openFolder(local: LocalFiles, name: string, files: [path: string, file: File][]): OpenResult[] {
  if (files.length === 0) return [{ name, error: `There is no .replay file in ${name}.` }];
  return files
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, file]) => local.open(file, path.slice(name.length + 1)));
}

export function openChosenFolder(local: LocalFiles, files: File[]): OpenResult[] {
  if (files.length === 0) return [];
  const replays = files.filter((file) => isReplay(file.webkitRelativePath));
  const [name] = files[0].webkitRelativePath.split("/");
  return openFolder(
    local,
    name,
    replays.map((file) => [file.webkitRelativePath, file]),
  );
}

async function replaysIn(entry: FileSystemEntry): Promise<[string, File][]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile)
    return isReplay(path)
      ? [[path, await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends))]]
      : [];
  if (entry.name === "node_modules") return [];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // A reader gives a hundred entries at a time.
  for (
    let batch;
    (batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends))).length > 0;
  )
    children.push(...batch);
  return (await Promise.all(children.map(replaysIn))).flat();
}

export async function openDroppedFolder(local: LocalFiles, folder: FileSystemEntry): Promise<OpenResult[]> {
  return openFolder(local, folder.name, await replaysIn(folder));
}
