// The stack of a write between steps is in the page's own code, of which a replay holds no source map. The development
// server has the maps, so the page asks it for the original lines, once for each distinct stack.
import type { IncomingMessage, ServerResponse } from "node:http";
import { dirname, resolve } from "node:path";
import { unescape } from "node:querystring";
import { type EncodedSourceMap, originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { StackFrame } from "retick";
import type { ViteDevServer } from "vite";
import { parseStack } from "#internal";
import { nameOfFile } from "../bundle/source-names.ts";
import { isOwnModule } from "../plugin/edit-module.ts";
import { isGenerated } from "../rollup/generated-modules.ts";

export const FRAMES_ROUTE = "/@retick/frames.json";
const MAX_FRAMES = 64;

/** For the page. The request waits, since the mark is written at once; the stack stays unmapped if it fails. */
export const pageFramesText = (base: string): string => `
const knownStacks = new Map();
globalThis.__retickLocate = (stack) => {
  if (knownStacks.has(stack)) return knownStacks.get(stack);
  knownStacks.set(stack, undefined);
  try {
    const request = new XMLHttpRequest();
    request.open("GET", new URL(${JSON.stringify(`${base.slice(0, -1)}${FRAMES_ROUTE}?stack=`)} + encodeURIComponent(stack), import.meta["url"]), false);
    request.setRequestHeader("accept", "application/json");
    request.send();
    knownStacks.set(stack, JSON.parse(request.responseText));
  } catch {}
  return knownStacks.get(stack);
};
`;

function originalOf(
  { config, moduleGraph }: ViteDevServer,
  entryFolder: string,
  frame: StackFrame,
): StackFrame[] {
  if (!URL.canParse(frame.file) || frame.line < 1 || frame.column < 1) return [];
  const { pathname } = new URL(frame.file);
  const path = unescape(pathname).slice(config.base.length - 1);
  const module = [...moduleGraph.urlToModuleMap].find(([url]) => url.split("?")[0] === path)?.[1];
  if (!module?.file || isGenerated(module.id ?? "") || path.includes("/deps/retick")) return [];
  const map = module.transformResult?.map as EncodedSourceMap | null | undefined;
  const found = map?.mappings
    ? originalPositionFor(new TraceMap(map), { line: frame.line, column: frame.column - 1 })
    : undefined;
  const file = found?.source ? resolve(dirname(module.file), found.source) : module.file;
  const position = found?.source ? { line: found.line, column: found.column + 1 } : {};
  return isOwnModule(file) ? [] : [{ ...frame, ...position, file: nameOfFile(file, entryFolder) }];
}

/** Files are named as in the bundle, from the folder of the simulation's entry. */
export function servePageFrames(
  server: ViteDevServer,
  entryFolder: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const stack = new URLSearchParams(request.url?.slice(request.url.indexOf("?"))).get("stack") ?? "";
  const frames = parseStack(stack)
    .slice(0, MAX_FRAMES)
    .flatMap((frame) => originalOf(server, entryFolder, frame));
  response.setHeader("content-type", "application/json").end(JSON.stringify(frames));
}
