/** These would be invisible, control a terminal, or be read as a path separator or as markup in a message. */
const MISLEADING = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\\/`]/u;

/** A collector percent-encodes a peer's name in its file name. This returns `Ann Lee` for `Ann%20Lee`. */
export function decodePeerName(fileName: string): string {
  return fileName.replace(/(%[\dA-F]{2})+/g, (escapes) => {
    try {
      const text = decodeURIComponent(escapes);
      return MISLEADING.test(text) ? escapes : text;
    } catch {
      // It is not UTF-8, so no collector wrote it.
      return escapes;
    }
  });
}
