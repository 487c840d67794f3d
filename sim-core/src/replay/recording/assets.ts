import { encodeUtf8 } from "../../bits/utf8.ts";
import { RetickError } from "../../errors.ts";
import type { AssetContent, RunOptions } from "./options.ts";

function copyAsBytes(name: string, content: AssetContent): Uint8Array {
  if (typeof content === "string") return encodeUtf8(content);
  if (content instanceof ArrayBuffer) return new Uint8Array(content).slice();
  if (ArrayBuffer.isView(content))
    return new Uint8Array(content.buffer, content.byteOffset, content.byteLength).slice();
  throw new RetickError(
    "bad-input",
    `The asset "${name}" must be bytes or text. For other data, use \`config\`.`,
  );
}

/** A live run's assets, and which of them the recording does not hold yet. */
export class RunAssets {
  private readonly known = new Map<string, Uint8Array>();
  private readonly readAsset: RunOptions["readAsset"];
  private unwritten: [name: string, bytes: Uint8Array][] = [];

  constructor({ assets = {}, readAsset }: RunOptions) {
    this.readAsset = readAsset;
    const entries: Iterable<[string, AssetContent]> = assets instanceof Map ? assets : Object.entries(assets);
    for (const [name, content] of entries) this.add(name, content);
  }

  get(name: string, inherited?: Uint8Array): Uint8Array | undefined {
    const content = this.known.has(name) ? undefined : (this.readAsset?.(name) ?? inherited);
    if (content !== undefined) this.add(name, content);
    return this.known.get(name);
  }

  takeUnwritten(): [name: string, bytes: Uint8Array][] {
    return this.unwritten.splice(0);
  }

  private add(name: string, content: AssetContent): void {
    const bytes = copyAsBytes(name, content);
    this.known.set(name, bytes);
    this.unwritten.push([name, bytes]);
  }
}
