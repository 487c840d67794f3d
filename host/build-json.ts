// A build as JSON, for both sides of the browser mode: its assets travel as Base64.

import type { BuiltSimulation } from "./protocol.ts";

const CHARACTERS_PER_CALL = 0x2000;

function mapAssets<From, To>(built: unknown, convert: (asset: From) => To): unknown {
  const { assets } = (built ?? {}) as { assets?: Record<string, From> };
  if (!assets) return built;
  const converted = Object.entries(assets).map(([name, asset]) => [name, convert(asset)]);
  return { ...(built as object), assets: Object.fromEntries(converted) };
}

export function buildToJson(built: unknown): unknown {
  return mapAssets(built, (bytes: Uint8Array) => {
    let binary = "";
    for (let start = 0; start < bytes.length; start += CHARACTERS_PER_CALL) {
      binary += String.fromCharCode(...bytes.subarray(start, start + CHARACTERS_PER_CALL));
    }
    return btoa(binary);
  });
}

export function buildFromJson(json: unknown): BuiltSimulation | undefined {
  const decode = (base64: string): Uint8Array => Uint8Array.from(atob(base64), (text) => text.charCodeAt(0));
  return mapAssets(json, decode) as BuiltSimulation | undefined;
}
