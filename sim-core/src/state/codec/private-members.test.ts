import fc from "fast-check";
import { expect, it } from "vitest";
import { GRAPH_FUZZ } from "../testing/graphs.ts";
import { Codec } from "./codec.ts";
import { hasPrivateMembers } from "./private-members.ts";

// Statements that mislead a reader who takes a `/`, a quote or a brace for what it is not.
const TRAPS = [
  "a = `http://${b}/x`;",
  "a = `/*`;",
  "a = `${`'${{ b: `}` }.b}`}\\``;",
  "a = `this.#x`;",
  "a = 'this.#x';",
  "a = '\\\n//';",
  "// it's this.#x }\n",
  "/* ` this.#x { */",
  "// '\u2028",
  "a = /[/']/;",
  "a = /\\/\\/{/g;",
  "a = /this.#x/;",
  "a = b / 2; c = '/';",
  "a = (b) / 2; c = '/';",
  "a = b[0] / 2; c = '/';",
  "a = b++ / 2; c = '/';",
  "a = 1. / 2; c = '/';",
  "a = .5 / 2; c = '/';",
  "a = b.return / 2; c = '/';",
  "a = b?.if(c) / 2; c = '/';",
  "a = b.else / 2; c = '/';",
  "a = {} / 2; c = '/';",
  "a = function () {} / 2; c = '/';",
  "a = async function* f() {} / 2; c = '/';",
  "a = class {} / 2; c = '/';",
  "a = b ? c : {} / 2; c = '/';",
  "a = b?.5:{} / 2; c = '/';",
  "a = of / 2; c = '/';",
  "a = async / 2; c = '/';",
  "a = `` / 2; c = '/';",
  "a = /x/ / 2; c = '/';",
  "a = é / 2; c = '/';",
  "a = this / 2; c = '/';",
  "if (a) /'/.test(b);",
  "while (a) /'/.test(b);",
  "for await (a of b) /'/.test(b);",
  "for (a of /'/.exec(b));",
  "{} /'/.test(b);",
  "if (a) {} else /'/.test(b);",
  "do /'/.test(b); while (a);",
  "{ function f() {} /'/.test(b); }",
  "{ class C {} /'/.test(b); }",
  "switch (a) { case b ? 1 : 2: {} /'/.test(b); }",
  "a = b ?? c; l: {} /'/.test(b);",
  "a = () => {}\n/'/.test(b);",
  "a = () => /'/;",
  "return /'/;",
  "return\n{} /'/.test(b);",
  "a = typeof /'/;",
  "++/'/.lastIndex;",
  "a\n++/'/.lastIndex;",
  "a = [.../'/.exec(b)];",
  "l: for (;;) { break l\n/'/.test(b); }",
  "{ let d\n/'/.test(b); }",
  "{ let d = 1, e\n/'/.test(b); }",
  "yield /'/;",
  "await /'/;",
  "a = { class: 1, m() { return /'/; } };",
  "a = { class() {}, function: 1 };",
  "a = class { #x; m() { return this.#x; } };",
  "a = class extends {}.b { #x = this.#x; };",
  "a = class { m() { __privateAdd(this, b); } };",
  "a = '__privateAdd(this, b)';",
];

it("finds #private members, and only those, among any statements", () => {
  const statements = fc.array(fc.constantFrom(...TRAPS), { maxLength: 3 }).map((parts) => parts.join(" "));
  const check = (before, after) => {
    const classWith = (field, use) =>
      `class A { async *m() { ${before} } ${field}; async *n() { ${after} ${use}; } }`;
    const cases = [
      [classWith("#x", "this.#x"), true],
      [classWith("static #x", "A.#x"), false],
      [classWith("#x", "this.x"), false],
      [classWith("x", "__privateAdd(this, x)"), true],
    ];
    for (const [source, expected] of cases) {
      expect(new Function(`return ${source}`)().name).toBe("A");
      expect(hasPrivateMembers(source), source).toBe(expected);
    }
  };
  for (const trap of TRAPS) check(trap, trap);
  fc.assert(fc.property(statements, statements, check), GRAPH_FUZZ);
});

it.each([
  ["class{#a(){}b(){this.#a()}}", true],
  ["class { *#a() {} b() { this?.#a(); } }", true],
  ["class { get #a() {} b = this.#a }", true],
  ["class { #a; static is(b) { return #a in b; } }", true],
  ["class { #a; b() { return class { c(d) { return d.#a; } }; } }", true],
  ["class { b = this.#a\n #a }", true],
  ["class { static static\n #a\n b = this.#a }", true],
  ["class { static async\n #a\n b = this.#a }", true],
  ["class { b = c.static\n #a\n d = this.#a }", true],
  ["class { delete\n #a\n class\n b() { this.#a; } }", true],
  ["class { static {} #\\u0061; b = this.#a }", true],
  ["class { b = class {}; #a; c = this.#a }", true],
  ["class { static async *#a() {} static get #b() {} static\n#c; d = A.#a + A.#b + A.#c }", false],
  ["class { function = 1; #a; b = this.#a }", true],
  ["class { function\n #a; b = this.#a }", true],
  ["class extends (class { #a; b = this.#a }) {}", false],
  ["class { a = #outer in b; c = b.#outer }", false],
  ["function A() { this.b = class { #a; c = this.#a }; }", false],
  ["function A() { _class_private_field_init(this, a); }", true],
  ["function A() { tslib.__classPrivateFieldSet(this, a, 1); }", true],
])("reads %j as %s", (source, expected) => expect(hasPrivateMembers(source)).toBe(expected));

it("refuses a minified class that holds a URL, and one that inherits from it", () => {
  const Base = (0, eval)("(class{#a=1;url(){return`http://x/${this.#a}`}})");
  class Derived extends Base {}
  const classes = { Base, Derived };
  for (const instance of [new Base(), new Derived()]) {
    expect(() => new Codec({ classes }).hash(instance)).toThrow(/#private fields/);
    expect(new Codec({ classes, allowsGaps: true }).encode(instance)).toBeInstanceOf(Uint8Array);
  }
});
