import { Codec } from "retick";

/** Tasks and their messages cross between engines in the state codec, which runs no code to decode. */
const codec = /* @__PURE__ */ new Codec({ allowsGaps: true });

export const pack = (value: unknown): Uint8Array => codec.encode(value, "result");
export const unpack = <Value>(bytes: Uint8Array): Value => codec.decode(bytes) as Value;
