import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createConnection, createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { attachCode, Replay } from "retick";
import { beforeAll, expect, test, vi } from "vitest";
import { enginesHere } from "../../scripts/setup/test-needs.mjs";
import { bundleSimulation, packageRoot } from "../../toolchain/bundle/index.ts";
import { Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

const scratch = new Scratch();
// What this process bundles is the stranger's work, which the command's user has never built.
vi.stubEnv("RETICK_HOME", scratch.path(".author"));
const bytesOf = (file: string): Uint8Array => new Uint8Array(readFileSync(scratch.path(file)));

/** A replay whose code was swapped for other code, under the hash of the code that the user trusts. */
async function forge(parts: Parameters<typeof walker>[0]): Promise<string> {
  const bundle = await bundleSimulation(scratch.write("forged.ts", walker(parts)));
  const hash = (await Replay.open(bytesOf("own"))).header.codeHash!;
  return scratch.write("forged", await attachCode(bytesOf("own"), { ...bundle, hash }));
}

beforeAll(() => {
  scratch.write("walker.ts", walker());
  scratch.retick("record", "walker.ts", "--ticks", "5", "-o", "own");
});

test("code runs on V8 for its builder, with --sim or with --trust, and else in QuickJS", () => {
  const args = ["state", "own", "--tick", "3", "--json"];
  const sandboxed = scratch.retickAsStranger(...args);
  expect(sandboxed.json).toEqual({ ...scratch.retick(...args).json, engine: "quickjs", status: "verified" });
  expect(sandboxed.stderr).toContain("--trust");
  const trusted = [
    [...args, "--trust"],
    [...args, "--sim", "walker.ts"],
  ].map((all) => scratch.retickAsStranger(...all));
  for (const { json, stderr } of [scratch.retick(...args), ...trusted])
    expect([json.engine, stderr]).toEqual(["v8", ""]);
});

test("a shipped sample's code is trusted, and gives the same hashes in QuickJS", () => {
  const sample = join(packageRoot(), "replays/skirmish-host.replay");
  expect(scratch.retickAsStranger("state", sample, "--tick", "1", "--json").json.engine).toBe("v8");
  const simulation = join(packageRoot(), "examples/skirmish/skirmish.ts");
  scratch.retick("record", simulation, "--ticks", "30", "--engine", "quickjs", "-o", "skirmish");
  expect(scratch.retick("verify", "skirmish").status).toBe(0);
});

test("every primitive gives V8's bits in QuickJS", () => {
  const scene = JSON.stringify(join(packageRoot(), "sim-core/src/primitives/testing/busy-scene.ts"));
  scratch.write(
    "busy.ts",
    walker({ top: `import sceneHash from ${scene};`, step: "state.x = sceneHash(40);" }),
  );
  scratch.retick("record", "busy.ts", "--ticks", "1", "--engine", "quickjs", "-o", "busy");
  expect(scratch.retick("verify", "busy", "--json").json).toMatchObject({ ok: true, ticks: 1 });
});

test("what Intl gave is served in QuickJS", () => {
  const top = 'const [money, order] = [new Intl.NumberFormat("de"), Intl.Collator("sv")];';
  const step = `state.text = ["ä", "z", "b"].sort(order.compare).join() + money.format(1234.5);
    state.day = new Intl.DateTimeFormat("en", { timeZone: "UTC" }).format(0);`;
  scratch.retick("record", scratch.write("intl.ts", walker({ top, step })), "--ticks", "3", "-o", "intl");
  expect(scratch.retickAsStranger("state", "intl", "--tick", "2", "--json").json).toMatchObject({
    engine: "quickjs",
    status: "verified",
    state: { text: "b,z,ä1.234,5", day: "1/1/1970" },
  });
});

test("one untrusted replay puts the pair in the sandbox", async () => {
  const forged = await forge({ step: "console.log(typeof process);" });
  expect(scratch.retick("diff", "own", forged, "--tick", "1").stderr).toMatch(/sandbox.*\nundefined\n/);
});

test("sandboxed code reaches no file and no server, whatever hash it claims", async () => {
  const ports: (number | undefined)[] = [];
  const server = createServer((socket) => ports.push(socket.end().remotePort)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const attempts = [
    `process.getBuiltinModule("fs").writeFileSync("written", "")`,
    `ctx.emit.constructor("return process")().getBuiltinModule("fs").writeFileSync("written", "")`,
    `new Function("return import('node:fs')")().then((fs) => fs.writeFileSync("written", ""), () => {})`,
    `writeFile("written", "")`,
    `std.open("written", "w")`,
    `fetch("http://127.0.0.1:${port}/")`,
  ];
  const forged = await forge({ step: attempts.map((attempt) => `try { ${attempt}; } catch {}`).join(" ") });
  const { json } = scratch.retick("state", forged, "--tick", "3", "--json");
  const probe = createConnection(port, "127.0.0.1").resume();
  await once(probe, "close");
  server.close();
  expect([json.engine, json.status, existsSync(scratch.path("written")), ports.length]).toEqual([
    "quickjs",
    "verified",
    false,
    1,
  ]);

  scratch.retick("state", await forge({ step: attempts[0] }), "--tick", "3", "--trust");
  expect(existsSync(scratch.path("written"))).toBe(true);
});

test.each([
  ["loops for ever", { step: "for (;;) try { for (;;); } catch {}" }, ["--time-limit", "3"], /time limit/],
  [
    "backtracks for ever",
    { top: '/(a*)*b/.test("a".repeat(99)) && console.log();' },
    ["--time-limit", "3"],
    /time limit/,
  ],
  [
    "exhausts memory",
    { step: "const all = []; for (;;) try { all.push(new Uint8Array(1e7)); } catch {}" },
    [],
    /512 MB of memory/,
  ],
  [
    "needs WebAssembly",
    { keys: "setup: () => WebAssembly.instantiate(new Uint8Array(8))," },
    [],
    /WebAssembly.*--trust/,
  ],
  [
    "embeds WebAssembly",
    { top: 'if (atob("AGFzbQEAAAA=")) for (;;); WebAssembly.compile();' },
    [],
    /needs WebAssembly/,
  ],
  ["needs more of Intl", { step: "new Intl.NumberFormat().formatToParts(1);" }, [], /Intl.*--trust/],
  ["waits for ever", { keys: "setup: () => new Promise(() => {})," }, [], /nothing will resolve/],
  [
    "recurses for ever",
    { step: "const down = () => down() + 1; down();" },
    [],
    /stack overflow.*forged\.ts:6:/,
  ],
])("code that %s is trouble", async (_, parts, options, message) => {
  const { status, stdout, stderr } = scratch.retick("state", await forge(parts), "--tick", "3", ...options);
  expect([status, stdout, stderr]).toEqual([2, "", expect.stringMatching(message)]);
});

test("an error in the sandbox names its source line, and its text stays text", async () => {
  const forged = await forge({ step: 'console.log("\\x1b[2J");\n    throw new Error("\\x1b[31m");' });
  const { stderr } = scratch.retick("state", forged, "--tick", "3");
  expect(stderr).toMatch(/\\u001b\[2J\n.*\\u001b\[31m \(forged\.ts:7:\d+\)/);
});

test("a run that uses the platform and ambient values verifies in the sandbox", () => {
  const step = `state.units = structuredClone(state.units);
    state.text = [new TextDecoder().decode(new TextEncoder().encode("é😀")), atob(btoa("ab")), new Function("return 1")()];
    state.ambient = [Math.random(), Date.now(), performance.now(), crypto.randomUUID(), (1234.5).toLocaleString("de")];
    state.corners = [BigInt.asUintN(64, -BigInt(tick)), BigInt.asUintN(32, 0xf0000000n), Math.random().toString(36)];
    state.shuffled = Array.from({ length: 70 }, (_, at) => at).sort(() => ctx.random.nextFloat() - 0.5);
    state.sorted = [[3, , undefined, 1].sort((a, b) => a - b), ["b", "Á", "a"].toSorted((a, b) => a.localeCompare(b))];
    state.math = [Math.sin(tick), 1.001 ** (700 + tick), crypto.getRandomValues(new Uint8Array(3))];`;
  scratch.write(
    "platform.ts",
    walker({ step, keys: "setup: () => new Promise((done) => setTimeout(done, 1))," }),
  );
  scratch.retick("record", "platform.ts", "--ticks", "70", "-o", "platform");
  const { results } = scratch.retickAsStranger("verify", "platform", "--json").json;
  expect(results).toMatchObject([{ status: "passed", ticks: 70, engine: "quickjs", notices: [] }]);
});

test("a global that the sandbox lacks is trouble, and no failure of the run", async () => {
  scratch.write("events.ts", walker({ step: "new EventTarget();" }));
  scratch.retick("record", "events.ts", "--ticks", "3", "-o", "events");
  const { status, stderr } = scratch.retickAsStranger("verify", "events");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/EventTarget.*--trust/)]);
});

test.each(enginesHere("quickjs", "jsc"))("`using` and `await using` work on %s as on V8", (engine) => {
  const top = `const log = [];
    class Lock { [Symbol.dispose]() { log.push("freed"); } }
    { await using file = { async [Symbol.asyncDispose]() { log.push("closed"); } }; }`;
  scratch.write("using.ts", walker({ top, step: "{ using lock = new Lock(); } state.x = log.join();" }));
  const file = `using-${engine}.replay`;
  scratch.retick("record", "using.ts", "--ticks", "2", "--engine", engine, "-o", file);
  expect(scratch.retick("state", file, "--path", "x", "--json").json.state).toBe("closed,freed,freed");
  expect(scratch.retickAsStranger("verify", file, "--json").json).toMatchObject({ ok: true });
});

const homeless = new Scratch();

test("a home that cannot be written is named as the reason for the sandbox", () => {
  homeless.env.RETICK_HOME = `${homeless.write("file", "")}/home`;
  homeless.write("own.ts", walker());
  const hint = /cannot write its list of trusted code.*file\/home\/trusted is not writable.*RETICK_HOME/;
  expect(homeless.retick("record", "own.ts", "--ticks", "2", "-o", "own.replay").stderr).toMatch(hint);
  expect(homeless.retick("verify", "own.replay").stderr).toMatch(hint);
  expect(scratch.retickAsStranger("verify", homeless.path("own.replay")).stderr).not.toContain("RETICK_HOME");
});
