import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf, RetickError } from "retick";
import { buildToJson } from "../build-json.ts";
import { answer, isAnything, isBytes, isShaped, isText } from "../calls.ts";
import { readPageFile } from "../page-files.ts";
import { type Launch, PageSession } from "../page-session.ts";
import type { BrowserCall, Reply } from "../protocol.ts";
import { Settings } from "../settings.ts";
import { Access } from "./access.ts";

const LOOPBACK = "127.0.0.1";
const MAX_CALL_BYTES = 16 * 2 ** 20;

const isCall = isShaped<BrowserCall>({ pageId: isText, method: isText, args: isAnything });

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
  const site = new Site(options);
  const server = createServer((request, response) => {
    site.respond(request, response).catch(() => refuse(response, 400, "The request could not be read."));
  });
  const { port = 0 } = options;
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    throw new RetickError(
      "bad-input",
      `Cannot listen on port ${port} (${messageOf(error)}). Choose another, or leave it out.`,
    );
  }
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${site.access.token}`,
    close() {
      server.close().closeAllConnections();
      site.releaseAll();
    },
  };
}

class Site {
  readonly access = new Access();
  readonly #options: ServeOptions;
  readonly #pages = new Map<string, PageSession>();

  constructor(options: ServeOptions) {
    this.#options = options;
  }

  async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.access.isOwnSite(request)) return refuse(response, 403, "Only Retick's own page may ask.");
    const { pathname, searchParams } = new URL(request.url ?? "/", `http://${LOOPBACK}`);
    const isCalling = request.method === "POST" && pathname === "/call";
    const isAllowed = isCalling
      ? this.access.mayCall(request)
      : this.access.hasToken(searchParams) || (pathname !== "/" && this.access.hasCookie(request));
    if (!isAllowed)
      return refuse(response, 403, 'Use the whole address that "retick open" printed, with its token.');
    if (isCalling) return this.#respondToCall(request, response);

    const file = request.method === "GET" && (await readPageFile(this.#options.packageRoot, pathname));
    if (!file) return refuse(response, 404, "There is no such file.");
    response
      .writeHead(200, { ...file.headers, "Set-Cookie": this.access.setCookieHeader(request) })
      .end(file.body);
  }

  releaseAll(): void {
    for (const pageId of this.#pages.keys()) this.#release(pageId);
  }

  async #respondToCall(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const fits = Number(request.headers["content-length"]) <= MAX_CALL_BYTES;
    if (!fits)
      return refuse(response, 413, `A call must state its length, of at most ${MAX_CALL_BYTES} bytes.`);
    const call = await json(request);
    if (!isCall(call)) return refuse(response, 400, "That is not a call.");
    const reply = await this.#answer(call);
    const bytes = "value" in reply && isBytes(reply.value) ? reply.value : undefined;
    response.writeHead(200, { "Content-Type": bytes ? "application/octet-stream" : "application/json" });
    response.end(bytes ?? JSON.stringify(reply));
  }

  async #answer({ pageId, method, args }: BrowserCall): Promise<Reply> {
    if (method === "leave") return { value: this.#release(pageId) };
    const reply = await answer(this.#pageOf(pageId).calls, method, args);
    return method === "nextBuild" && "value" in reply ? { value: buildToJson(reply.value) } : reply;
  }

  #pageOf(pageId: string): PageSession {
    const { packageRoot, userFolder, launch } = this.#options;
    const page =
      this.#pages.get(pageId) ??
      new PageSession({
        packageRoot,
        launch,
        settings: new Settings(userFolder),
        chooseSimulation: () => namedSimulation(launch),
      });
    this.#pages.set(pageId, page);
    return page;
  }

  #release(pageId: string): void {
    this.#pages.get(pageId)?.release();
    this.#pages.delete(pageId);
  }
}

async function namedSimulation({ simulationPath }: Launch): Promise<string> {
  if (simulationPath) return simulationPath;
  throw new RetickError(
    "misuse",
    'A browser cannot say where a file is on disk. Start again with "retick open --browser --sim FILE", or use the desktop app.',
  );
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response
    .writeHead(status, { "Content-Type": "text/plain; charset=utf-8", Connection: "close" })
    .end(reason);
}
