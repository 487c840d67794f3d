import { Codec } from "../../state/codec/codec.ts";

/**
 * The codec of a game that must go on whatever happens to its recording. Once the game has started, an input, event
 * or ambient value that cannot be stored passes through as it is, behind empty bytes that only this codec decodes.
 */
export class LenientCodec extends Codec {
  isLenient = false;
  private readonly unstored = new WeakMap<Uint8Array, unknown>();
  private refusal: { cause: unknown } | undefined;

  override encode(value: unknown, rootName?: string): Uint8Array {
    if (!this.isLenient || rootName === undefined) return super.encode(value, rootName);
    try {
      return super.encode(value, rootName);
    } catch (cause) {
      const standIn = new Uint8Array();
      this.unstored.set(standIn, value);
      this.refusal ??= { cause };
      return standIn;
    }
  }

  override decode(bytes: Uint8Array): unknown {
    return bytes.length === 0 && this.unstored.has(bytes) ? this.unstored.get(bytes) : super.decode(bytes);
  }

  /** Why a value has passed through since the last call, if one has. */
  takeRefusal(): { cause: unknown } | undefined {
    const { refusal } = this;
    this.refusal = undefined;
    return refusal;
  }
}
