import { tokenizer, tokTypes, type Token } from "acorn";

/** The first bytes of every WebAssembly module, in Base64. */
const BASE64_WASM_START = "AGFzbQEAAAA";

/** Whether a script holds a module in a string and uses a member of `WebAssembly`. Comments do not count. */
export function embedsWebAssembly(code: string): boolean {
  if (!code.includes(BASE64_WASM_START)) return false;
  let [holdsModule, usesApi, followsName] = [false, false, false];
  try {
    for (const token of tokenizer(code, { ecmaVersion: "latest" })) {
      const { type, value } = token as Token & { value: string };
      if (type === tokTypes.string || type === tokTypes.template)
        holdsModule ||= value.includes(BASE64_WASM_START);
      usesApi ||= followsName && type === tokTypes.dot;
      followsName = type === tokTypes.name && value === "WebAssembly";
      if (holdsModule && usesApi) return true;
    }
  } catch {
    // The engine reports a syntax error itself.
  }
  return false;
}
