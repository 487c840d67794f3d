import { isRetickError, messageOf, RetickError } from "retick";

type FileAction = "read" | "write";

const REASONS: Record<string, string> = {
  EACCES: "permission is denied. Check who owns it",
  EPERM: "permission is denied. Check who owns it",
  EISDIR: "it is a folder. Name a file",
  ENOTDIR: "a part of its path is a file, not a folder. Check the path",
  ENAMETOOLONG: "its name is too long. Choose a shorter one",
  ELOOP: "its symbolic links form a loop. Check the path",
  ENOSPC: "the disk is full. Free some space, or choose another disk",
  EDQUOT: "the disk quota is used up. Free some space, or choose another disk",
  EFBIG: "it would exceed the maximum file size. Choose another disk",
  EROFS: "the disk is read-only. Choose another place",
};
const MISSING: Record<FileAction, string> = {
  read: "it does not exist. Check the path",
  write: "its folder does not exist. Create the folder first",
};

export const errorCodeOf = (error: unknown): string => (error as NodeJS.ErrnoException | null)?.code ?? "";

/** Runs a file operation, and turns a failure into a message that names the file and the remedy. */
export function withFile<Result>(action: FileAction, path: string, operate: () => Result): Result {
  try {
    return operate();
  } catch (error) {
    if (isRetickError(error)) throw error;
    const code = errorCodeOf(error);
    const reason = code === "ENOENT" ? MISSING[action] : (REASONS[code] ?? messageOf(error));
    throw new RetickError("bad-input", `Cannot ${action} ${path}: ${reason}.`, { cause: error });
  }
}
