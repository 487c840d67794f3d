import { decodedMappings, encodedMappings, TraceMap, type EncodedSourceMap } from "@jridgewell/trace-mapping";
import { VIRTUAL_FOLDER } from "./source-names.ts";

const CORE_SOURCE = "retick/sim-core.js";
/** A larger file of a library is generated or holds a binary, and nobody would read it. */
const MAX_LIBRARY_SOURCE_LENGTH = 500_000;

function contentToKeep(name: string, content: string | null | undefined): string | null {
  if (typeof content !== "string" || name.startsWith("retick/")) return null;
  // A build tool wrote these, and their imports may spell out the user's folders.
  if (name.startsWith(VIRTUAL_FOLDER) || name.includes("?commonjs-")) return null;
  return name.startsWith("node_modules/") && content.length > MAX_LIBRARY_SOURCE_LENGTH ? null : content;
}

/** The map of a whole bundle, from that of the user's code, which follows sim-core's lines. */
export function bundleSourceMap(
  userMapText: string,
  preludeLineCount: number,
  nameOf: (esbuildName: string) => string,
): string {
  const userMap = JSON.parse(userMapText) as EncodedSourceMap;
  const sources = [...userMap.sources.map((source) => nameOf(source ?? "")), CORE_SOURCE];
  const prelude = Array.from({ length: preludeLineCount }, (_, line): [number, number, number, number][] => [
    [0, sources.length - 1, line, 0],
  ]);
  const map = {
    version: 3 as const,
    sources,
    sourcesContent: sources.map((name, index) => contentToKeep(name, userMap.sourcesContent?.[index])),
    names: userMap.names,
  };
  const mappings = [...prelude, ...decodedMappings(new TraceMap(userMap))];
  return JSON.stringify({ ...map, mappings: encodedMappings(new TraceMap({ ...map, mappings })) });
}
