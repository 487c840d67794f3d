import { expect, test } from "vitest";
import { instrument, PROBES } from "./instrument.ts";
import { Probes } from "./probes.ts";

/** Each returns something that tells whether its syntax kept its meaning. */
const BODIES = {
  "optional chains":
    "const a = null, b = { f() { return this; }, n: 1 }; return [a?.f().g(), b?.f().n, b.f?.().n, (b?.f)().n, a?.[b.n++], b.n];",
  "new with odd callees":
    "function A() { return B; } function B() { this.b = 1; } return [new new A()(), new (A())(), new ({ B }).B(), new [B][0]];",
  sequences: "const o = {}; (0, o).x = (1, 2); return [o, [...(0, [1])], { [(0, 'k')]: 1 }, String((1, 2))];",
  "minified keywords": "function f(){return{a:[1]}}for(const x of[1])typeof[x];return[f(),void{}]",
  "order of evaluation":
    "const log = []; const t = (n, v) => (log.push(n), v); t(1, {})[t(2, 'k')] = t(3, 0); t(4, log).at(t(5, 0)); return log;",
  "function names":
    "const o = { f: () => 1 }; let g; g = () => 1; class C { h = () => 1; static s = [1]; } return [o.f.name, g.name, new C().h.name, C.s];",
  "super and private fields":
    "class A { m() { return 1; } } class B extends A { #p = 1; q = this.#p + 1; constructor() { super(); super.z = 3; this.#p++; } m() { return super.m() + this.#p; } } const b = new B(); return [b.m(), { ...b }];",
  "try with labels":
    "const log = []; out: try { try { throw 1; } finally { log.push('f'); } } catch{ break out; } if (log) try {} catch {} else log.push('else'); return log;",
  generators:
    "function* g() { const a = []; a.push(yield 1, yield 2); return a; } const it = g(); return [it.next(), it.next(5), it.next(6)];",
  "patterns, holes and prototypes":
    "const o = {}; [o.a, , o.b = 4, ...o.c] = [1, 2, undefined, 5]; ({ x: o.x, ...o.r } = { x: 1, y: 2 }); return [o, [, 1], ({ __proto__: o }).a];",
  "templates and direct eval":
    "const local = 3; const o = { t(s, v) { return [this === o, s.raw, v]; } }; return [o.t`a${[1]}`, eval('local')];",
  "logical assignment and accessors":
    "let n = 0; const o = { get v() { return ++n; }, set v(_) { n += 10; } }; o.v ??= 1; o.v &&= 1; o.v++; return n;",
};

test.each(Object.entries(BODIES))("probes keep the meaning of %s", (_, body) => {
  const original = `(function () { "use strict"; ${body} })`;
  for (const coverage of ["fields", "variables", "awaits"]) {
    const { insertions, sites } = instrument(original, coverage);
    const code = insertions.applyTo(original);
    const probes = new Probes(sites);
    let finishedCount = 0;
    probes.observe([{ finished: () => finishedCount++ }]);
    expect(new Function(PROBES, `return ${code}`)(probes)()).toEqual((0, eval)(original)());
    expect(finishedCount > 0).toBe(coverage !== "awaits");
  }
});
