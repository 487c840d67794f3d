import { decodeInert, encodeState } from "retick";

/** Tasks and their messages cross between engines in the state codec, which runs no code to decode. */
export const pack = (value: unknown): Uint8Array => encodeState(value);
export const unpack = <Value>(bytes: Uint8Array): Value => decodeInert(bytes) as Value;
