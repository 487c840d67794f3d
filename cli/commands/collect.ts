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
import { untilInterrupted } from "../program/signals.ts";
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

/** The user types megabytes, and the parsed value is in bytes. */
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
  details: "It writes FOLDER/MATCH/PEER.replay while the game runs. It never runs the code in an upload.",
  examples: ["collect matches --port 4700", "collect matches --host 0.0.0.0 --port 4700 --token SECRET"],
  arguments: { "<folder>": "where to save the matches; it is created if it does not exist" },
  options: [
    countOption("--port <n>", "the port to listen on (default: any free port)"),
    new Option("--host <address>", "the address to listen on (default: 127.0.0.1)"),
    new Option(
      "--token <text>",
      "a secret that every upload must send (default: none on localhost, otherwise a random one)",
    ).env("RETICK_TOKEN"),
    listOption("--origin <origin>", "accept uploads only from pages of this origin, or * for any origin"),
    megabytesOption("--max-file", "the size limit for one replay", DEFAULT_LIMITS.maxFileBytes),
    megabytesOption("--max-folder", "the size limit for the whole folder", DEFAULT_LIMITS.maxFolderBytes),
    megabytesOption(
      "--max-rate",
      "the limit on what one IP address may send per second",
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
      onRefusal: (reason) => notice(`A request was refused. ${reason}`),
    });
    withFile("write", folder, () => {
      if (existsSync(folder)) readdirSync(folder);
      else mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
    });

    const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
      // This server has no pages, so a request that looks same-origin comes from another site, by DNS rebinding.
      delete request.headers.host;
      handler(request, response);
    });
    server.maxConnections = MAX_CONNECTIONS;
    try {
      await once(server.listen(port, host), "listening");
    } catch (error) {
      throw new RetickError(
        "bad-input",
        `Cannot listen on port ${port} of ${host} (${messageOf(error)}). Choose another port with --port, or another address with --host.`,
      );
    }
    const stopped = untilInterrupted();
    const address = server.address() as AddressInfo;
    const url = urlOf(address.address, address.port) + (token ? `?${new URLSearchParams({ token })}` : "");
    invocation.report({
      json: { url, host: address.address, port: address.port, folder: resolve(folder) },
      text: url,
    });
    notice("Pass that address to uploadSink in your game. Press Ctrl+C to stop the collector.");
    await stopped;
    server.close().closeAllConnections();
    return 0;
  },
});
