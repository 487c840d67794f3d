import { Linter } from "eslint";
import { describe, expect, it } from "vitest";
import plugin, { configs } from "./index.ts";
import { brokenRules, inStep, simulation } from "./testing/lint.ts";

const FAULTS: Record<string, string[]> = {
  "no-approximate-math": [
    inStep("state.x = Math.sin(1)"),
    inStep('state.x = Math["atan2"](1, 2)'),
    inStep("state.x = Math[name](1)", 'const name = "log2";'),
    inStep("state.x = globalThis.Math?.pow(3, 2)"),
    inStep("state.x = sin(1)", "const { sin } = Math;"),
    inStep("state.x = c(1)", "const M = Math; const { cos: c } = M;"),
    inStep("state.x = e(1)", "const { Math: { exp: e } } = window;"),
    inStep("state.all = state.all.map(Math.cbrt)"),
    inStep("state.x = state.x ** 2"),
    inStep("state.x **= 3"),
    simulation("step(state) { state.x = X }, draw: () => X", "const X = Math.cos(1);"),
    "export const { hypot } = Math;",
    "const table = [0, 1].map((turn) => Math.sin(turn));",
    "export function draw(deck) { return deck[Math.log(2)]; }",
    simulation("step() { wave() }, draw() { wave() }", "function wave() { return Math.sin(1); }"),
    simulation('ambient: "portable", step(state) { state.x **= 2 }'),
  ],
  "no-clock": [
    inStep("state.at = Date.now()"),
    inStep("state.at = new globalThis.Date()"),
    inStep("state.at = Date()"),
    inStep("state.at = performance.now()"),
    inStep("state.at = process.hrtime.bigint()"),
    inStep("state.at = Temporal.Now.instant()"),
    inStep("state.at = clock.now()", 'import { performance as clock } from "node:perf_hooks";'),
    inStep('state.at = ctx.ambient("too early", Date.now())'),
    simulation("setup() { Date.now() }"),
    inStep("state.at = Date.now()", "interface Date { label: string }"),
    inStep("state.at = (function (at = Date.now()) { var Date; return at; })()"),
  ],
  "no-unseeded-random": [
    inStep("state.x = Math.random()"),
    inStep("crypto.getRandomValues(state.bytes)"),
    inStep("state.x = randomInt(3)", 'import { randomInt } from "node:crypto";'),
    inStep("state.x = all.randomBytes(3)", 'import * as all from "crypto";'),
    inStep('state.x = require("node:crypto").randomBytes(3)'),
    inStep("state.x = shuffle([])", 'import shuffle from "lodash/shuffle";'),
  ],
  "no-random-id": [
    inStep("state.id = self.crypto.randomUUID()"),
    inStep("state.id = c.randomUUID()", 'import c from "node:crypto";'),
    inStep("state.id = uuid()", 'import { v4 as uuid } from "uuid";'),
    inStep("state.id = nanoid()", 'import { nanoid } from "nanoid";'),
    inStep("state.id = Math.random().toString(36).slice(2)"),
  ],
  "no-unordered-iteration": [
    inStep("for (const key in state) state.last = key"),
    inStep("state.target = new WeakRef(state)"),
    inStep("new FinalizationRegistry(ctx.emit)"),
    inStep("state.seen = new WeakSet()"),
  ],
  "no-unstable-sort": [
    inStep("state.names.sort((a, b) => a.localeCompare(b))"),
    inStep("state.names.sort(new Intl.Collator().compare)"),
    inStep("state.units.sort((a, b) => a.hp > b.hp)"),
    inStep("state.units.sort((a, b) => (a.hp > b.hp ? 1 : 0))"),
    inStep("state.units.sort((a, b) => a.hp - b.hp || a.id < b.id)"),
    inStep("state.units.toSorted(byHp)", "function byHp(a, b) { if (a.dead) return 1; return a.hp < b.hp; }"),
    inStep("state.units.sort((a, b) => (a.hp > b.hp ? 1 : -1))"),
    inStep("state.speeds.sort(Fixed.lt)"),
    inStep("state.units.sort((a, b) => Fixed.gt(a.x, b.x))"),
  ],
  "no-async": [
    simulation("async step() { await 1 }"),
    inStep("Promise.all([])"),
    inStep("ctx.input.then(ctx.emit)"),
    inStep("setTimeout(ctx.emit)"),
    inStep("queueMicrotask(ctx.emit)"),
    inStep("sleep(5)", 'import { setTimeout as sleep } from "node:timers/promises";'),
    inStep('import("./level.js")'),
    "await 1;",
  ],
  "no-threads": [
    inStep('new Worker("paths.js")'),
    inStep("Atomics.add(state.cells, 0, 1)"),
    inStep("new SharedArrayBuffer(8)"),
    inStep("new WebAssembly.Memory({ initial: 1, shared: true })"),
    inStep('new Thread("paths.js")', 'import { Worker as Thread } from "node:worker_threads";'),
  ],
  "no-module-state": [
    inStep("state.id = nextId++", "let nextId = 0;"),
    "let spare = 0;",
    "export var score = 0;",
    simulation("init() { cursor = 0 }", "let cursor;"),
    inStep("cache.set(1, 2)", "const cache = new Map();"),
    inStep("totals.by[1].count += 1", "const totals = { by: [] };"),
    inStep("delete totals.old", "const totals = {};"),
    inStep("[totals.a] = [1]", "const totals = {};"),
    inStep("Object.assign(totals, state)", "const totals = {};"),
    inStep("const { list } = pool; list.pop()", "const pool = { list: [] };"),
    inStep("for (const slot of slots) slot.used = true", "const slots = [{}];"),
    inStep("slots.forEach((slot) => slot.uses++)", "const slots = [{}];"),
    inStep("kinds.get(1).count++", "const kinds = new Map();"),
    inStep("bump(totals)", "const totals = {}; function bump(them) { them.count++; }"),
    inStep("state.x = random.nextU32()", "const random = new Random(1);"),
    inStep("state.id = next()", "const next = (() => { let id = 0; return () => id++; })();"),
    inStep(
      "state.id = next()",
      "function counter() { let id = 0; return () => id++; } const next = counter();",
    ),
    inStep("new Unit()", "class Unit { static count = 0; id = Unit.count++; }"),
    inStep("Ids.take()", "class Ids { static #next = 0; static take() { return this.#next++; } }"),
    inStep("Ids.take()", "class Ids { static next = 0; static take = () => this.next++; }"),
    inStep("settings.speed = 2", 'import { settings } from "./settings.ts";'),
    inStep("globalThis.score = 1"),
  ],
  "no-fixed-operators": [
    inStep("state.x = Fixed.ONE + Fixed.ONE"),
    inStep("state.x = -SPEED", 'const SPEED = Fixed.parse("1.5");'),
    inStep("state.near = Vec2.distance(state.a, state.b) < 3"),
    inStep("const { x } = Vec2.fromInts(1, 2); state.same = x === state.x"),
    inStep("let x = mul(state.a, state.b); x++", "const { mul } = Fixed;"),
    inStep("state.x = ctx.random.nextFixed() * 2"),
    inStep("state.x = half() | 0", "const half = () => Fixed.HALF;"),
    simulation("init: () => ({ fuel: Fixed.fromInt(3) }), step(state) { state.fuel -= 1 }"),
    "export const twice = (value: Fixed) => value * 2;",
    "interface Ship { pos: Vec2 } export const isLeft = (ship: Ship) => ship.pos.x < 0;",
  ],
  "no-fixed-key": [
    inStep("const byX = new Map(); byX.set(Fixed.ONE, 1)"),
    inStep("state.seen = new Set([Fixed.ONE])"),
    inStep("state.byX = new Map([[Fixed.ONE, 1]])"),
    inStep("state.found = state.xs.includes(Fixed.ONE)"),
    simulation("init: () => ({ byX: new Map() }), step(state) { state.byX.get(Fixed.ONE) }"),
    "export type ByX = Map<Fixed, string>;",
  ],
  "no-fixed-conversion": [
    inStep("state.x = Fixed.fromNumber(ctx.input)"),
    inStep("state.x = Vec2.toNumbers(state.pos)"),
    inStep("state.x = Math.abs(Fixed.ONE)"),
    inStep(
      "move(state)",
      "const { toNumber } = Fixed; function move(state) { state.y = toNumber(state.x); }",
    ),
    "export function move(unit) { unit.x = Fixed.fromNumber(unit.y); }",
  ],
  "ambient-reason": [
    inStep('ctx.ambient("", () => Date.now())'),
    inStep("ctx.ambient(` `, () => 1)"),
    inStep("ctx.ambient(() => 1)"),
    inStep("const { ambient } = ctx; ambient(WHY, () => 1)", 'const WHY = "";'),
  ],
};

const SOUND = [
  inStep("state.x = Math.sqrt(Math.abs(Math.imul(2, 3))) * 0.5 + Math.PI / 2 ** 32"),
  inStep("state.big = BigInt(state.x) ** 70n"),
  inStep("const Math = { sin: (x) => x }; state.x = Math.sin(1)"),
  "export function at(Date, Promise, setTimeout) { return Date.now(Promise.all(setTimeout())); }",
  inStep("state.day = new Date(ctx.tick); state.is = state.day instanceof Date; Date.UTC(2000)"),
  inStep('state.at = ctx.ambient("shown in the log", () => Date.now() + Math.random())'),
  inStep('state.at = ctx.ambient("shown in the log", Date.now)'),
  inStep('state.at = ctx.ambient("shown in the log", stamp)', "function stamp() { return Date.now(); }"),
  inStep('state.sum = createHash("sha1")', 'import { createHash } from "node:crypto";'),
  inStep("state.units.sort((a, b) => a.hp - b.hp || (a.id < b.id ? -1 : 1)); state.xs.sort(Fixed.compare)"),
  inStep("state.units.sort((a, b) => (a.hp > b.hp) - (a.hp < b.hp))"),
  inStep("state.units.sort((a, b) => (a.id > b.id ? 1 : -1)); state.names.sort((a, b) => (a > b ? 1 : -1))"),
  inStep("state.lights.ambient(0.5)"),
  inStep(
    "state.kind = KINDS.get(1); [...ORDER].sort(); ORDER.slice().reverse()",
    "const KINDS = new Map(), ORDER = [];",
  ),
  inStep("state.x = ops.add(1, 2)", "const ops = { add: (a, b) => a + b };"),
  inStep(
    "state.x = F.add(state.x, TABLE[0])",
    "const F = Fixed, TABLE = []; for (let i = 0; i < 9; i++) TABLE.push(i);",
  ),
  inStep("state.x = byId.get(1)", "const byId = new Map(); [1].forEach((id) => byId.set(id, id));"),
  inStep("let { hp } = KIND; hp++; state.hp = hp", "const KIND = { hp: 1 };"),
  inStep(
    "state.ok = Fixed.toInt(Fixed.ONE) + 1 > Fixed.compare(state.a, state.b) && Fixed.ONE !== undefined",
  ),
  inStep(
    "new Map().set(Fixed.toRaw(Fixed.ONE), Fixed.ONE); new SortedMap().set(Fixed.ONE, 1); Fixed.add(Fixed.ONE, 1)",
  ),
  simulation("init: () => ({ x: Fixed.ONE, mouse: { x: 0 } }), step(state) { state.mouse.x += 1 }"),
  simulation("init: (ctx) => ({ x: Fixed.fromNumber(ctx.config.x) })", "const G = Fixed.fromNumber(9.8);"),
  simulation(
    "async setup() { wasm = await load(); await Promise.all([]) }, step() { wasm.run() }",
    "let wasm;",
  ),
  'export default { name: "s", async init() { return { level: await fetch("level") }; }, step() {} };',
  simulation("setup: prepare", "async function prepare() { await fetch('level'); }"),
  simulation("step() { id++ }, save: () => id, load(saved) { id = saved }", "let id = 0;"),
  simulation('ambient: "portable", step(state) { state.x = Math.sin(Math.random()) + Date.now() }'),
  simulation(
    "draw(state, scene) { state.all.forEach((unit) => scene.circle(wave(unit), frames++, 2)) }",
    "let frames = 0; const { sin } = Math; const wave = (unit) => sin(Fixed.toNumber(unit.x)) ** 2;",
  ),
  simulation("draw(state, scene) { scene.circle(0, 0, RADIUS) }", "const RADIUS = Math.cos(1);"),
  simulation(
    "render({ canvas }) { return (state) => canvas.paint(Math.cos(frames++), Date.now()) }",
    "let frames = 0;",
  ),
  "export function paint(unit, on: Scene) { on.circle(Math.cos(Fixed.toNumber(unit.x)), 0, 1); }",
  "export async function prepare(ctx: SetupContext): Promise<void> { await ctx.asset('level'); }",
  "export type Loader = () => Promise<Worker | typeof Date.now>;",
];

describe.each(Object.entries(FAULTS))("%s", (rule, faults) => {
  it.each(faults)("reports %s", (code) => expect(brokenRules(code)).toEqual([rule]));
});

it.each(SOUND)("accepts %s", (code) => expect(brokenRules(code)).toEqual([]));

describe("the strict preset", () => {
  it.each([
    "state.x *= 0.5",
    "state.x = state.x / 2",
    "state.x /= 2",
    "Math.sqrt(2)",
    "ctx.random.nextFloat()",
  ])("adds %s", (body) => {
    expect(brokenRules(inStep(body), configs.strict)).toEqual(["no-float-arithmetic"]);
    expect(brokenRules(inStep(body))).toEqual([]);
  });

  it("leaves whole numbers, constants and drawing alone", () => {
    const hooks =
      "step(s) { s.n = Math.floor(s.n / 2) + ((s.n / 3) | 0) * 1e3; s.big /= 2n }, draw: (s) => s.n * 0.5";
    expect(brokenRules(simulation(hooks, "const G = Fixed.fromNumber(-9.8);"), configs.strict)).toEqual([]);
  });
});

describe("with type information", () => {
  const typed = {
    project: "toolchain/eslint/testing/tsconfig.json",
    disallowAutomaticSingleRunInference: true,
  };
  const usingShip = (body: string): string =>
    `import { isFaster, type Ship } from "./typed-game.ts"; export function fly(ship: Ship) { ${body} }`;

  it.each([
    ["ship.speed === ship.speed", ["no-fixed-operators"]],
    ["ship.bySpeed.get(ship.speed)", ["no-fixed-key"]],
    ["[ship].sort(isFaster)", ["no-unstable-sort"]],
    ["ship.cargo + 1; ship.seed ** ship.seed; ship.gauge.set(ship.speed); new Map()", []],
  ])("judges %s by types from another file", (body, rules) => {
    expect(brokenRules(usingShip(body), configs.recommended, typed)).toEqual(rules);
  });
});

it("works with ESLint's own parser, and only on the named files", () => {
  const config = [{ ...plugin.configs.recommended, files: ["sim/**/*.js"] }];
  const code = "let n = 0; export const next = () => n++ + Math.sin(Date.now());";
  expect(new Linter().verify(code, config, "sim/step.js").map(({ message }) => message)).toEqual([
    expect.stringContaining("Move it into the state"),
    expect.stringMatching(/^Math\.sin .* portableMath/),
    expect.stringMatching(/^Date\.now .* ctx\.tick/),
  ]);
  expect(new Linter().verify(code, config, "ui/menu.js")).toEqual([]);
});
