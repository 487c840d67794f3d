/** The browser reads the address some time after the click, and tells no one when. */
const ADDRESS_LIFE_MS = 60_000;

/** Hands a replay to the user as a download. */
export function downloadReplay(replay: Blob | Uint8Array, fileName: string): void {
  const part = replay instanceof Blob ? replay : new Uint8Array(replay);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([part], { type: "application/octet-stream" }));
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), ADDRESS_LIFE_MS);
}

/** A sink that offers the recording as a download when the run finishes. A crashed tab loses it. */
export function downloadSink(fileName: string): { write(bytes: Uint8Array): void; close(): void } {
  // As blobs, the browser may move a long recording out of memory.
  const parts: Blob[] = [];
  return {
    write: (bytes) => void parts.push(new Blob([new Uint8Array(bytes)])),
    close() {
      if (parts.length > 0) downloadReplay(new Blob(parts.splice(0)), fileName);
    },
  };
}
