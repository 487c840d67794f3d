/*
 * The other end of `uploadSink`. A request's bytes are written at their offset as they come, and those that the file
 * has already are skipped. A file only ever grows, so it can be read meanwhile. Nothing here parses or runs a replay.
 */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { resolve } from "node:path";
import { RetickError } from "retick";
import { SIGNATURE, startsAsReplay } from "../bundle/is-replay.ts";
import { errorCodeOf } from "../node/file-errors.ts";
import { DiskQuota } from "./disk-quota.ts";
import { MatchFolders, type UploadFile, type UploadName } from "./match-folders.ts";
import { fileNameOf } from "./names.ts";
import { RateLimit } from "./rate-limit.ts";
import { Refusal } from "./refusal.ts";

export const DEFAULT_LIMITS = { maxFileBytes: 500e6, maxFolderBytes: 10e9, maxBytesPerSecond: 20e6 };
const MAX_REQUEST_BYTES = 4 * 2 ** 20;
const LOOPBACK_NAME = /^(([\w-]+\.)*localhost|127(\.\d+){3}|\[::1\])$/;

export interface CollectOptions {
  /** What each upload must give as its `token`. */
  token?: string;
  /**
   * The pages that may upload, such as `https://game.example`, or `*`. If absent, any page that has the token may;
   * without a token, the server's own pages and those on loopback.
   */
  origins?: readonly string[];
  /** 500 MB if absent. */
  maxFileBytes?: number;
  /** For all matches together. 10 GB if absent. */
  maxFolderBytes?: number;
  /** For each sender's address. 20 MB if absent. */
  maxBytesPerSecond?: number;
  /** Told of each new file, once its first bytes have come. */
  onFile?(path: string): void;
  /** Told the reason for each request that is refused. */
  onRefusal?(reason: string): void;
}

/** A listener for `node:http`, and a middleware for Express or Connect. */
export type CollectHandler = (request: IncomingMessage, response: ServerResponse, next?: () => void) => void;

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();
const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

export const isLoopback = (origin: string): boolean => LOOPBACK_NAME.test(urlOf(origin)?.hostname ?? "");

function checkOptions(options: CollectOptions): void {
  const refuse = (message: string): never => {
    throw new RetickError("bad-input", message);
  };
  for (const name of Object.keys(DEFAULT_LIMITS) as (keyof typeof DEFAULT_LIMITS)[])
    if (!((options[name] ?? 1) > 0)) refuse(`The option \`${name}\` must be a positive number.`);
  if (options.token === "") refuse("The token is empty. Give a token, or leave the option out.");
  for (const origin of options.origins ?? []) {
    if (origin !== "*" && origin !== "null" && !urlOf(origin)?.host)
      refuse(`"${origin}" is not an origin. Give a scheme and a host, as in https://game.example.`);
  }
}

function originOf(address: string): string {
  const url = urlOf(address);
  return url ? `${url.protocol}//${url.host}` : address;
}

function parseQuery(query: URLSearchParams): { upload: UploadName; offset: number } {
  const [id, offset] = [query.get("upload") ?? "", query.get("offset") ?? ""];
  if (!/^[\w-]{16,64}$/.test(id) || !/^\d{1,15}$/.test(offset))
    throw new Refusal(400, "The request needs an upload's id and an offset. Send it with uploadSink.");
  const [match, peer] = [fileNameOf(query.get("match"), "match"), fileNameOf(query.get("peer"), "peer")];
  return { upload: { match, peer, id }, offset: Number(offset) };
}

function bodyOf(request: IncomingMessage & { body?: unknown }): AsyncIterable<Buffer> | Buffer[] {
  if (Buffer.isBuffer(request.body)) return [request.body];
  // The connection must outlast a refusal, for the answer.
  if (!request.readableEnded) return request.iterator({ destroyOnReturn: false });
  if (request.headers["content-length"] === "0") return [];
  throw new Refusal(500, "Another middleware has read the request's body. Put collectHandler before it.");
}

class Collector {
  readonly #options: CollectOptions;
  readonly #maxFileBytes: number;
  readonly #rate: RateLimit;
  readonly #quota: DiskQuota;
  readonly #folders: MatchFolders;

  constructor(folder: string, options: CollectOptions) {
    this.#options = options;
    this.#maxFileBytes = options.maxFileBytes ?? DEFAULT_LIMITS.maxFileBytes;
    this.#rate = new RateLimit(options.maxBytesPerSecond ?? DEFAULT_LIMITS.maxBytesPerSecond);
    this.#quota = new DiskQuota(folder, options.maxFolderBytes ?? DEFAULT_LIMITS.maxFolderBytes);
    this.#folders = new MatchFolders(folder, this.#quota);
  }

  async respond(request: IncomingMessage, response: ServerResponse, query: URLSearchParams): Promise<void> {
    // Any page may read an answer, so that one which is refused learns why. An answer tells only of its own upload.
    response.setHeader("Access-Control-Allow-Origin", "*");
    try {
      this.#checkOrigin(request);
      if (request.method === "OPTIONS") {
        const allowed = { "Access-Control-Allow-Methods": "POST", "Access-Control-Allow-Headers": "*" };
        response.writeHead(204, { ...allowed, "Access-Control-Allow-Private-Network": "true" }).end();
        return;
      }
      const size = await this.#receive(request, query);
      response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify({ size }));
    } catch (error) {
      if (request.socket.destroyed) return;
      const { status, message, retry } =
        error instanceof Refusal
          ? error
          : new Refusal(503, `The file cannot be written (${errorCodeOf(error) || "no code"}).`, {
              retry: true,
            });
      response.writeHead(status, { "Content-Type": "application/json" });
      response.end(JSON.stringify({ refusal: message, retry }));
      request.resume();
      this.#options.onRefusal?.(message);
    }
  }

  #checkOrigin({ headers: { origin, host } }: IncomingMessage): void {
    const { origins, token } = this.#options;
    const isAllowed =
      origin === undefined ||
      (origins
        ? origins.some((allowed) => allowed === "*" || originOf(allowed) === origin)
        : token !== undefined || isLoopback(origin) || (host !== undefined && urlOf(origin)?.host === host));
    if (!isAllowed)
      throw new Refusal(403, "The page's origin is not allowed. Add it to the collector's origins.");
  }

  /** Gives the file's size. */
  async #receive(request: IncomingMessage & { ip?: string }, query: URLSearchParams): Promise<number> {
    if (request.method !== "POST")
      throw new Refusal(
        405,
        "This address only accepts recordings from uploadSink. It serves no pages or files.",
      );
    // Express knows the address behind a proxy that it trusts.
    const sender = request.ip ?? request.socket.remoteAddress ?? "";
    this.#rate.admitRequest(sender);
    const { token } = this.#options;
    if (token !== undefined && !timingSafeEqual(digestOf(query.get("token") ?? ""), digestOf(token)))
      throw new Refusal(401, "The token is wrong or missing.");
    const { upload, offset } = parseQuery(query);
    return this.#store(upload, offset, this.#metered(request, sender));
  }

  async *#metered(request: IncomingMessage, sender: string): AsyncGenerator<Buffer> {
    let byteCount = 0;
    for await (const piece of bodyOf(request)) {
      // A request that was admitted always gets somewhere, however low the rate is.
      if (byteCount > 0) this.#rate.check(sender);
      byteCount += piece.length;
      if (Math.max(byteCount, Number(request.headers["content-length"] ?? 0)) > MAX_REQUEST_BYTES)
        throw new Refusal(413, `A request may hold at most ${MAX_REQUEST_BYTES} bytes.`);
      this.#rate.charge(sender, piece.length);
      yield piece;
    }
  }

  async #store(upload: UploadName, offset: number, body: AsyncIterable<Buffer>): Promise<number> {
    let file = await this.#folders.open(upload, { create: false });
    try {
      let size = (await file?.handle.stat())?.size ?? 0;
      if (offset > size)
        throw new Refusal(
          409,
          "The earlier part of the recording is gone: its file was deleted, moved or truncated.",
        );
      let unwritten: Buffer = Buffer.alloc(0);
      for await (const piece of body) {
        unwritten = unwritten.length === 0 ? piece : Buffer.concat([unwritten, piece]);
        if (!file && unwritten.length < SIGNATURE.length) continue;
        file ??= await this.#create(upload, unwritten);
        size = await this.#write(file, offset, unwritten);
        offset += unwritten.length;
        unwritten = Buffer.alloc(0);
      }
      if (unwritten.length > 0)
        throw new Refusal(400, "The first request is too short to begin a replay.", { retry: true });
      return size;
    } finally {
      await file?.handle.close();
    }
  }

  async #create(upload: UploadName, start: Buffer): Promise<UploadFile> {
    if (!startsAsReplay(start)) throw new Refusal(415, "The upload does not start as a Retick replay.");
    const file = (await this.#folders.open(upload, { create: true }))!;
    // Apart from this request, whose file must be closed whatever the listener does.
    if (file.isNew) queueMicrotask(() => this.#options.onFile?.(file.path));
    return file;
  }

  /** Gives the file's size. Two requests of one upload may write at once, and they then write the same bytes. */
  async #write({ handle }: UploadFile, offset: number, bytes: Buffer): Promise<number> {
    let { size } = await handle.stat();
    if (offset > size)
      throw new Refusal(409, "The recording's file was truncated while it was being written.");
    const endOffset = Math.min(offset + bytes.length, this.#maxFileBytes);
    if (endOffset > size) await this.#quota.take(endOffset - size);
    while (size < endOffset)
      size += (await handle.write(bytes, size - offset, endOffset - size, size)).bytesWritten;
    if (offset + bytes.length > size)
      throw new Refusal(413, `The file has reached its limit of ${this.#maxFileBytes} bytes.`);
    return size;
  }
}

/**
 * Takes what `uploadSink` sends, and writes it to `folder/MATCH/PEER.replay`. With `next`, it passes on every request
 * that is not an upload.
 *
 *     createServer(collectHandler("replays", { token })).listen(4700, "127.0.0.1");
 *     app.use("/replays", collectHandler("replays", { token }));
 */
export function collectHandler(folder: string, options: CollectOptions = {}): CollectHandler {
  checkOptions(options);
  const collector = new Collector(resolve(folder), options);
  return (request, response, next) => {
    const query = new URLSearchParams(/\?.*/s.exec(request.url ?? "")?.[0]);
    if (next && !(query.has("upload") && query.has("peer"))) return next();
    collector.respond(request, response, query).catch(() => response.writableEnded || response.destroy());
  };
}
