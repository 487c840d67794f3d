import { expect, test } from "vitest";
import { embedsWebAssembly } from "./embedded-wasm.ts";

test.each([
  ['WebAssembly.compile(decode("AGFzbQEAAAA="))', true],
  ["const url = `data:application/wasm;base64,AGFzbQEAAAAB`; new WebAssembly.Module(url)", true],
  ['const magic = "AGFzbQEAAAA="; // We do not need WebAssembly.', false],
  ['const help = "AGFzbQEAAAA= starts WebAssembly.";', false],
  ["/* AGFzbQEAAAA */ WebAssembly.validate", false],
  ['"AGFzbQEAAAA', false],
])("%s: %s", (code, embeds) => expect(embedsWebAssembly(code)).toBe(embeds));
