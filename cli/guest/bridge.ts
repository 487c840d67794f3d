/** All that a guest engine's host offers. Under QuickJS it is the whole of what the sandbox can reach. */
export interface Bridge {
  task(): ArrayBuffer;
  replaySize(replayIndex: number): number;
  readReplay(replayIndex: number, byteOffset: number, byteLength: number): ArrayBuffer;
  readAsset(name: string): ArrayBuffer | undefined;
  /** Evaluates a script under a name, which its stack lines then carry. */
  evaluate(code: string, url: string): unknown;
  send(packedMessage: ArrayBuffer): void;
}

export function bufferOf(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
