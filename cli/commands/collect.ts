import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, existsSync, mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { relative, resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { messageOf, RetickError } from "retick";
import { collectHandler, DEFAULT_LIMITS, isLoopback } from "../../toolchain/collector/handler.ts";
import { withFile } from "../../toolchain/node/file-errors.ts";
import { defineCommand } from "../program/command.ts";
import type { Invocation } from "../program/invocation.ts";
import { countOption, listOption } from "../program/options.ts";
import { notice, oneLine, writeError } from "../program/terminal.ts";

const MEGABYTE = 1e6;
const MAX_CONNECTIONS = 1024;
const REQUEST_TIMEOUT_MS = 30_000;

interface CollectCommandOptions {
  port?: number;
  host?: string;
  token?: string;
  origin?: string[];
  maxFile?: number;
  maxFolder?: number;
  maxRate?: number;
}

/** Gives bytes. */
function megabytesOption(flag: string, description: string, defaultBytes: number): Option {
  return new Option(`${flag} <MB>`, `${description} (default: ${defaultBytes / MEGABYTE})`).argParser(
    (text) => {
      if (Number(text) > 0) return Math.ceil(Number(text) * MEGABYTE);
      throw new InvalidArgumentError("Give a positive number of megabytes, such as 0.5 or 200.");
    },
  );
}

const urlOf = (host: string, port: number): string => `http://${isIPv6(host) ? `[${host}]` : host}:${port}/`;

export const collectCommand = defineCommand({
  name: "collect",
  summary: "receive the recordings that games send with uploadSink",
  details: "It writes FOLDER/MATCH/PEER.replay as the game runs, and never runs what it gets.",
  examples: ["collect matches --port 4700", "collect matches --host 0.0.0.0 --port 4700 --token SECRET"],
  arguments: { "<folder>": "where the matches go; it is created if need be" },
  options: [
    countOption("--port <n>", "the port (default: a free one)"),
    new Option("--host <address>", "the address to listen on (default: 127.0.0.1)"),
    new Option(
      "--token <text>",
      "what an upload must give (default: none on loopback, else a random one)",
    ).env("RETICK_TOKEN"),
    listOption("--origin <origin>", "take uploads only from the pages of this origin, or * for all"),
    megabytesOption("--max-file", "the largest file", DEFAULT_LIMITS.maxFileBytes),
    megabytesOption("--max-folder", "the most that all matches may take", DEFAULT_LIMITS.maxFolderBytes),
    megabytesOption(
      "--max-rate",
      "the most that one address may send in a second",
      DEFAULT_LIMITS.maxBytesPerSecond,
    ),
  ],
  async run(invocation: Invocation<CollectCommandOptions>, folder: string) {
    const { port = 0, host = "127.0.0.1", origin, maxFile, maxFolder, maxRate } = invocation.options;
    const token =
      invocation.options.token ?? (isLoopback(urlOf(host, 0)) ? undefined : randomBytes(16).toString("hex"));
    const handler = collectHandler(folder, {
      token,
      origins: origin,
      maxFileBytes: maxFile,
      maxFolderBytes: maxFolder,
      maxBytesPerSecond: maxRate,
      onFile: (path) => writeError(`Receiving ${oneLine(relative(folder, path))}\n`),
      onRefusal: (reason) => notice(`A request was turned down. ${reason}`),
    });
    withFile("write", folder, () => {
      if (existsSync(folder)) readdirSync(folder);
      else mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
    });

    const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
      // This server has no pages of its own. One that seems so is another site's, whose name was pointed at it.
      delete request.headers.host;
      handler(request, response);
    });
    server.maxConnections = MAX_CONNECTIONS;
    try {
      await once(server.listen(port, host), "listening");
    } catch (error) {
      throw new RetickError(
        "bad-input",
        `Cannot listen on port ${port} of ${host} (${messageOf(error)}). Choose another with --port or --host.`,
      );
    }
    const stopped = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
    const address = server.address() as AddressInfo;
    const url = urlOf(address.address, address.port) + (token ? `?${new URLSearchParams({ token })}` : "");
    invocation.report({
      json: { url, host: address.address, port: address.port, folder: resolve(folder) },
      text: url,
    });
    notice("Give that address to uploadSink. Ctrl+C stops the collector.");
    await stopped;
    server.close().closeAllConnections();
    return 0;
  },
});
