import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf, RetickError } from "retick";
import * as v from "valibot";
import type { Launch } from "../launch.ts";
import { dispatch } from "../methods.ts";
import { readUiFile } from "../ui-files.ts";
import { PageBackend } from "../page-backend.ts";
import type { BrowserRequest, Reply } from "../protocol.ts";
import { Settings } from "../settings.ts";
import { Access } from "./access.ts";

const LOOPBACK = "127.0.0.1";
const MAX_REQUEST_BYTES = 16 * 2 ** 20;

const RequestSchema = v.object({ pageId: v.string(), method: v.string(), args: v.unknown() });

export interface ServeOptions {
  packageRoot: string;
  userFolder: string;
  launch: Launch;
  /** A free one if absent. */
  port?: number;
}

export interface UiServer {
  /** With the token in it. */
  url: string;
  close(): void;
}

/** Serves the UI to a browser on this machine. */
export async function serveUi(options: ServeOptions): Promise<UiServer> {
  const routes = new Routes(options);
  const server = createServer((request, response) => {
    routes.respond(request, response).catch(() => refuse(response, 400, "The request could not be read."));
  });
  const { port = 0 } = options;
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    throw new RetickError(
      "bad-input",
      `Cannot listen on port ${port} (${messageOf(error)}). Choose another port, or omit --port to use a free one.`,
    );
  }
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${routes.access.token}`,
    close() {
      server.close().closeAllConnections();
      routes.releaseAll();
    },
  };
}

class Routes {
  readonly access = new Access();
  readonly #options: ServeOptions;
  readonly #pages = new Map<string, PageBackend>();

  constructor(options: ServeOptions) {
    this.#options = options;
  }

  async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.access.isOwnSite(request))
      return refuse(response, 403, "This server accepts requests only from Retick's own page.");
    const { pathname, searchParams } = new URL(request.url ?? "/", `http://${LOOPBACK}`);
    const isMethodRequest = request.method === "POST" && pathname === "/call";
    const isAllowed = isMethodRequest
      ? this.access.hasBearerToken(request)
      : this.access.hasQueryToken(searchParams) || (pathname !== "/" && this.access.hasCookie(request));
    if (!isAllowed)
      return refuse(response, 403, 'Use the whole address that "retick open" printed, with its token.');
    if (isMethodRequest) return this.#respondToMethod(request, response);

    const file = request.method === "GET" && (await readUiFile(this.#options.packageRoot, pathname));
    if (!file) return refuse(response, 404, "There is no such file.");
    response
      .writeHead(200, { ...file.headers, "Set-Cookie": this.access.setCookieHeader(request) })
      .end(file.body);
  }

  releaseAll(): void {
    for (const pageId of this.#pages.keys()) this.#release(pageId);
  }

  async #respondToMethod(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const fits = Number(request.headers["content-length"]) <= MAX_REQUEST_BYTES;
    if (!fits)
      return refuse(response, 413, `A request must state its length, of at most ${MAX_REQUEST_BYTES} bytes.`);
    const body = await json(request);
    if (!v.is(RequestSchema, body))
      return refuse(response, 400, "The request must name a page and a method.");
    const reply = await this.#dispatch(body);
    const bytes = "value" in reply && reply.value instanceof Uint8Array ? reply.value : undefined;
    response.writeHead(200, { "Content-Type": bytes ? "application/octet-stream" : "application/json" });
    response.end(bytes ?? JSON.stringify(reply));
  }

  async #dispatch({ pageId, method, args }: BrowserRequest): Promise<Reply> {
    if (method === "leave") return { value: this.#release(pageId) };
    return dispatch(this.#pageOf(pageId).methods, method, args);
  }

  #pageOf(pageId: string): PageBackend {
    const { packageRoot, userFolder, launch } = this.#options;
    const page =
      this.#pages.get(pageId) ??
      new PageBackend({
        packageRoot,
        launch,
        settings: new Settings(userFolder),
        chooseSimulation: () => namedFile(launch.simulationPath, "--sim"),
        chooseView: () => namedFile(launch.viewPath, "--view"),
      });
    this.#pages.set(pageId, page);
    return page;
  }

  #release(pageId: string): void {
    this.#pages.get(pageId)?.release();
    this.#pages.delete(pageId);
  }
}

async function namedFile(path: string | undefined, flag: string): Promise<string> {
  if (path) return path;
  throw new RetickError(
    "misuse",
    `A browser does not reveal where a file is on disk. Restart with "retick open --browser ${flag} FILE", or use the desktop app.`,
  );
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response
    .writeHead(status, { "Content-Type": "text/plain; charset=utf-8", Connection: "close" })
    .end(reason);
}
