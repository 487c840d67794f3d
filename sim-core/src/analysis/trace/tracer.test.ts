import fc from "fast-check";
import { expect, test } from "vitest";
import { exposeClosures } from "../../instrument/expose-closures.ts";
import { addProbes } from "../../instrument/probes/add-probes.ts";
import { HOLDERS, SOURCES, UNRESTORABLE } from "../../instrument/testing/programs.ts";
import { Tracer } from "./recording.ts";

/** Gives the function that the body of a bundle returns, with probes or without. */
function load(body, withProbes) {
  const original = `(function (retickHost) { "use strict"; retickHost.begin(); retickHost.provide(function () { ${body} }); })`;
  const probes = addProbes(original);
  const tracer = new Tracer(probes);
  let run;
  new Function("retickTracer", `return ${withProbes ? probes.insertions.applyTo(original) : original}`)(
    tracer,
  )({
    begin() {},
    provide: (given) => (run = given),
  });
  return { run, tracer };
}

/** Each returns something that tells whether its syntax kept its meaning. */
const BODIES = {
  "optional chains":
    "const a = null, b = { f() { return this; }, n: 1, c: { d: [5] } }; return [a?.f().g(), b?.f().n, b.f?.().n, (b?.f)().n, a?.[b.n++], b.n, b?.c.d[0], (a || b)?.c?.d.at(0), b?.c.x?.y.z, b.g?.(1), b?.f?.() === b, a?.b.c(), delete a?.x, delete b?.c.d, b.c];",
  "a chain that throws": "const b = {}; try { return b?.c.d; } catch (error) { return error.name; }",
  "new with odd callees":
    "function A() { return B; } function B() { this.b = 1; } return [new new A()(), new (A())(), new ({ B }).B(), new [B][0], new B];",
  sequences: "const o = {}; (0, o).x = (1, 2); return [o, [...(0, [1])], { [(0, 'k')]: 1 }, String((1, 2))];",
  "minified keywords":
    "function f(){return{a:[1]}}for(const x of[1])typeof[x];if(f)f();else f();return[f(),void{},typeof nothing]",
  "no semicolons":
    "let a = 1\nconst f = () => a\nf()\nif (a) a++\nelse a--\nfor (const x of [1]) a += x\nf()\nclass C { x = a\ny = f() }\nfunction g() { return\n}\nreturn [a, new C(), g()]",
  "order of evaluation":
    "const log = []; const t = (n, v) => (log.push(n), v); t(1, {})[t(2, 'k')] = t(3, 0); t(4, log).at(t(5, 0)); return log;",
  "function names":
    "const o = { f: () => 1 }; let g; g = () => 1; class C { h = () => 1; static s = [1]; } const { d = () => 1 } = {}; return [o.f.name, g.name, new C().h.name, C.s, d.name, [() => 1][0].name, ((f) => f.name)(() => 1), (g ? () => 1 : 0).name];",
  "super and private fields":
    "class A { m() { return 1; } } class B extends A { #p = 1; q = this.#p + 1; static { this.n = 1; } get #g() { return this.#p++; } set #g(v) {} constructor() { super(); super.z = 3; this.#p++; this.#g += 1; } m() { return super.m() + this.#p + (#p in this); } } const b = new B(); return [b.m(), { ...b }, B.n];",
  "try with labels":
    "const log = []; out: try { try { throw 1; } finally { log.push('f'); } } catch{ break out; } if (log) try {} catch {} else log.push('else'); a: for (const x of [1, 2]) for (;;) continue a; return log;",
  generators:
    "function* g() { const a = []; a.push(yield 1, yield 2, yield); yield* a; return a; } const it = g(); return [it.next(), it.next(5), it.next(6), it.next(7), ...it];",
  "patterns, holes and prototypes":
    "const o = {}; [o.a, , o.b = 4, ...o.c] = [1, 2, undefined, 5]; ({ x: o.x, ...o.r } = { x: 1, y: 2 }); for (o.k in { z: 1 }); const __proto__ = 1, f = ({ a, b: [c] = [2] }, ...[d]) => [a, c, d, () => a][3](); return [o, [, 1], ({ __proto__: o }).a, { __proto__ }, f({ a: 1 }, 3)];",
  "defaults of parameters":
    "let n = 0; function f(a = ++n, b = a * 2, { c = [a, b].map((x) => x + n), [n]: d = this?.k } = {}, C = class extends (n, Object) {}, g = () => a) { var a; return [a++, b, c, d, C.name, g.name, g(), arguments.length]; } class A { constructor(x = new.target.name) { this.x = x; } } class B extends A { constructor(y = f()[0]) { super(); this.y = y; } } return [f(), f.call({ k: 1 }, 5), f.length, new B(), ((r = (n, n++)) => r)()];",
  "templates and direct eval":
    "const local = 3; const o = { t(s, v) { return [this === o, s.raw, v]; } }; return [o.t`a${[1]}`, eval('local')];",
  "logical assignment and accessors":
    "let n = 0; const o = { get v() { return ++n; }, set v(_) { n += 10; } }; o.v ??= 1; o.v &&= 1; o.v++; return n;",
  "built-ins":
    "const a = [3, 1, 2], m = new Map([[1, 2]]), t = new Uint8Array(4); a.sort((x, y) => x - y).reverse(); a.splice(1, 1, 7, 8); a.unshift(a.pop(), a.shift()); t.set(a); t.fill(9, 3); t.sort(); for (const [k, v] of m) m.set(k, v + 1); m.forEach((v) => a.push(v)); m.clear(); return [a.map(String), a.filter((x) => x > 2).flatMap((x) => [x, x]), a.reduce((x, y) => x + y), [...t.slice(1)], Object.entries(Object.assign({}, ...[{ a }])), structuredClone({ a, m }), Math.max.apply(null, a), Array.from(new Set(a), (x) => x), JSON.parse(JSON.stringify({ a })), 'a-b'.replace(/-/g, () => '+')];",
};

test.each(Object.entries(BODIES))("probes keep the meaning of %s", (_, body) => {
  const expected = load(body, false).run();
  const { run, tracer } = load(body, true);
  expect(run()).toEqual(expected);
  const recording = tracer.start();
  expect(run()).toEqual(expected);
  expect(recording.error).toBeUndefined();
  expect(recording.log.count).toBeGreaterThan(2);
});

test("any program gives the same results with probes, whenever they are switched on", () => {
  const pieces = Object.values({ ...SOURCES, ...UNRESTORABLE }).filter(
    (source) => !source.includes("globalThis"),
  );
  const piece = fc
    .tuple(fc.constantFrom(...pieces), fc.constantFrom(...HOLDERS))
    .map(([source, hold]) => hold(source));
  const calls = fc.array(fc.tuple(fc.nat(49), fc.boolean()), { minLength: 12, maxLength: 30 });
  fc.assert(
    fc.property(fc.array(piece, { minLength: 3, maxLength: 6 }), calls, (sources, steps) => {
      const [plain, traced] = [false, true].map((withProbes) =>
        load(`return [${sources.join(",\n")}];`, withProbes),
      );
      const [expected, actual] = [plain.run(), traced.run()];
      for (const [n, isOn] of steps) {
        const recording = isOn ? traced.tracer.start() : undefined;
        const results = actual.map((next) => next(n));
        traced.tracer.stop();
        expect(results).toEqual(expected.map((next) => next(n)));
        expect(recording?.error).toBeUndefined();
      }
    }),
    { numRuns: 60 },
  );
});

test("a long trace keeps only its latest links, and still knows each last write", () => {
  const { run, tracer } = load(
    "const o = { first: 0, sum: 0 }; o.first = 1; for (let i = 0; i < 5000; i++) o.sum += i; return o;",
    true,
  );
  const recording = tracer.start({ capacity: 100 });
  const object = run();
  const reachable = new Set([recording.memory.lastChange(object, "sum")]);
  for (const event of reachable)
    for (const input of [...event.inputs, ...event.objectInputs]) reachable.add(input);
  expect(recording.log.count).toBeGreaterThan(20_000);
  expect(reachable.size).toBeLessThan(110);
  expect(recording.memory.lastChange(object, "first")).toMatchObject({
    value: 1,
    previous: 0,
    isUnlinked: true,
  });
});

test("a checkpoint of code with probes does not reach the tracer's frames", () => {
  const code = `(async function (retickHost) { retickHost.begin(1);
    function define(engine) { return class extends engine.objects.Sprite {}; }
  })`;
  const { sites } = exposeClosures(addProbes(code).insertions.applyTo(code));
  expect(sites.flatMap(({ variables }) => variables.map(({ name }) => name))).toEqual(["engine"]);
});
