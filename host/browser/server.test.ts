import { once } from "node:events";
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { folderWith } from "../testing/folder.ts";
import { serveUi } from "./server.ts";

async function startServer() {
  const root = folderWith({
    "dist/renderer/index.html": "the page",
    "dist/renderer/worker.js": "the worker",
    "dist/private.js": "private",
    "a.replay": "0123456789",
  });
  const server = await serveUi({
    packageRoot: root,
    userFolder: root,
    launch: { paths: [join(root, "a.replay")] },
  });
  onTestFinished(server.close);
  const url = new URL(server.url);
  const bearer = { authorization: `Bearer ${url.searchParams.get("token")}` };

  // Not fetch, which tidies paths and keeps Host to itself.
  const ask = async (path: string, headers: OutgoingHttpHeaders = {}, body?: string) => {
    const sent = request({
      host: url.hostname,
      port: url.port,
      path,
      headers,
      method: body ? "POST" : "GET",
    });
    const [response] = (await once(sent.end(body), "response")) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const call = (method: string, args: unknown[], headers: OutgoingHttpHeaders = bearer, pageId = "tab") =>
    ask("/call", headers, JSON.stringify({ pageId, method, args }));
  const cookie = (await ask(`/${url.search}`)).headers["set-cookie"]![0].split(";")[0];
  return { root, url, bearer, cookie, ask, call };
}

it("serves the page on loopback, only with the token", async () => {
  const { url, ask, cookie } = await startServer();
  expect(url.hostname).toBe("127.0.0.1");
  expect(await ask(`/${url.search}`)).toMatchObject({ status: 200, body: "the page" });
  for (const path of ["/", "/?token=", `/?token=${"0".repeat(48)}`, "/index.html", "/worker.js"]) {
    expect(await ask(path)).toMatchObject({ status: 403 });
  }
  expect(await ask("/worker.js", { cookie })).toMatchObject({ status: 200, body: "the worker" });
});

it("answers calls for the token, and not for the cookie or another server's token", async () => {
  const [{ call, cookie }, other] = [await startServer(), await startServer()];
  expect(await call("samples", [])).toMatchObject({ status: 200, body: '{"value":[]}' });
  for (const headers of [{}, { cookie }, other.bearer]) {
    expect(await call("samples", [], headers)).toMatchObject({ status: 403 });
  }
});

it.each([
  { host: "other.example" },
  { host: "127.0.0.1.other.example" },
  { origin: "https://other.example" },
  { origin: "http://127.0.0.1:1" },
  { origin: "null" },
])("refuses %j even with the token", async (foreign) => {
  const { url, ask, call, bearer } = await startServer();
  expect(await ask(`/${url.search}`, foreign)).toMatchObject({ status: 403 });
  expect(await call("samples", [], { ...bearer, ...foreign })).toMatchObject({ status: 403 });
});

it("serves nothing outside the UI's folder", async () => {
  const { root, url, ask } = await startServer();
  const paths = [
    "/../private.js",
    "/..%2fprivate.js",
    "/%2e%2e/private.js",
    "/..\\private.js",
    `${root}/a.replay`,
  ];
  for (const path of paths) expect(await ask(path + url.search)).toMatchObject({ status: 404 });
});

it("lets only the worker compile code, and gives it no network", async () => {
  const { url, ask } = await startServer();
  const policyOf = async (path: string) => (await ask(path + url.search)).headers["content-security-policy"];
  expect(await policyOf("/")).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(await policyOf("/worker.js")).toBe(
    "default-src 'none'; script-src 'unsafe-eval' 'wasm-unsafe-eval'; worker-src 'none'",
  );
});

it("gives an opened file to the tab that opened it, until it leaves", async () => {
  const { call, bearer } = await startServer();
  const { id } = JSON.parse((await call("launchRequest", [])).body).value.opened[0].file;
  expect((await call("read", [id, 2, 3])).body).toBe("234");
  expect((await call("read", [id, 2, 3], bearer, "other tab")).body).toContain("not open");
  await call("leave", []);
  expect((await call("read", [id, 2, 3])).body).toContain("not open");
});

it("outlives calls that are malformed or too large", async () => {
  const { ask, call, bearer } = await startServer();
  for (const body of ["{", "null", '{"method":1}'])
    expect((await ask("/call", bearer, body)).status).toBe(400);
  expect((await ask("/call", { ...bearer, "content-length": 2 ** 30 }, "{")).status).toBe(413);
  expect((await call("samples", [])).status).toBe(200);
});

it("says how to run a simulation file", async () => {
  expect((await (await startServer()).call("watchSimulation", [])).body).toContain("--sim FILE");
});
