import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

const policy = (...directives: string[]): string => ["default-src 'none'", ...directives].join("; ");

// CodeMirror and the dialogs add style elements. No address outside is allowed, so a style can leak nothing.
const PAGE_POLICY = policy(
  "script-src 'self'",
  "worker-src 'self'",
  "connect-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
);

// Code in a replay runs here: it may compile, but it can load nothing and start no other worker.
const WORKER_POLICY = policy("script-src 'unsafe-eval' 'wasm-unsafe-eval'", "worker-src 'none'");

const CONTENT_TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".svg", "image/svg+xml"],
  [".png", "image/png"],
  [".woff2", "font/woff2"],
]);

// No part starts with a dot and nothing is decoded, so no address leads out of the folder.
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;

export interface UiFile {
  body: Uint8Array<ArrayBuffer>;
  headers: Record<string, string>;
}

/** A file of the built UI with the headers that it must be served with, or undefined if there is none. */
export async function readUiFile(packageRoot: string, urlPath: string): Promise<UiFile | undefined> {
  const path = urlPath === "/" ? "/index.html" : urlPath;
  const contentType = CONTENT_TYPES.get(extname(path));
  if (!contentType || !PLAIN_PATH.test(path)) return undefined;
  const body = await readFile(join(packageRoot, "dist/renderer", path)).catch(() => undefined);
  if (!body) return undefined;
  const headers = {
    "Content-Type": contentType,
    // Chosen by extension and not by name, so that no other spelling of the worker's URL gets the page's policy.
    "Content-Security-Policy": path.endsWith(".html") ? PAGE_POLICY : WORKER_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
  };
  return { body, headers };
}
