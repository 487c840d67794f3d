// Pieces of programs that keep state where no snapshot sees it. Each is an expression that gives a function from a
// number to a number, whose result depends on its earlier calls.

const section = (id, ...bytes) => [id, bytes.length, ...bytes];
const name = (text) => [text.length, ...Array.from(text, (letter) => letter.charCodeAt(0))];

/** `next(n)` adds to a global and to a word of memory and gives their sum. `grow()` adds a page. */
function wasmBytes(exportsMemory) {
  const next = [
    0, 0x23, 0, 0x20, 0, 0x6a, 0x24, 0, 0x41, 8, 0x41, 8, 0x28, 2, 0, 0x23, 0, 0x73, 0x36, 2, 0, 0x41, 8,
    0x28, 2, 0, 0x23, 0, 0x6a, 0x0b,
  ];
  const grow = [0, 0x41, 1, 0x40, 0, 0x0b];
  const memory = exportsMemory ? [...name("memory"), 2, 0] : [];
  return JSON.stringify([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, 2, 0x60, 1, 0x7f, 1, 0x7f, 0x60, 0, 1, 0x7f),
    ...section(3, 2, 0, 1),
    ...section(5, 1, 0, 1),
    ...section(6, 1, 0x7f, 1, 0x41, 5, 0x0b),
    ...section(7, exportsMemory ? 3 : 2, ...name("next"), 0, 0, ...name("grow"), 0, 1, ...memory),
    ...section(10, 2, next.length, ...next, grow.length, ...grow),
  ]);
}

const instance = (exportsMemory) =>
  `new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(${wasmBytes(exportsMemory)})))`;

export const SOURCES = {
  "a closure": "(() => { let sum = 0; return (n) => (sum += n); })()",
  "a hoisted function":
    "(function () { return add; function add(n) { return (sum = (sum ?? 0) + n); } var sum; })()",
  "two closures on one variable":
    "(() => { let v = 1; const set = (n) => { v += n; }, get = () => v; return (n) => (set(n), get()); })()",
  "a loop's bindings":
    "(() => { const all = []; for (let i = 0; i < 3; i++) all.push((n) => (i += n)); return (n) => all[n % 3](n); })()",
  "a default parameter": "((count = 0, add = (n) => (count += n)) => add)()",
  "a catch clause": "(() => { try { throw 1; } catch (kept) { return (n) => (kept += n); } })()",
  "a switch":
    "(() => { switch (1) { case 1: let v = 0; function add(n) { return (v += n); } return add; } })()",
  "an arrow's this": "new (function () { this.v = 0; return (n) => (this.v += n); })()",
  arguments: "(function () { return (n) => (arguments[0].v += n); })({ v: 0 })",
  "a method": "(() => { let v = 0; return { add(n) { return (v += n); } }.add; })()",
  "an accessor":
    "((o) => (n) => ((o.v = n), o.v))((() => { let v = 0; return { get v() { return v; }, set v(n) { v += n; } }; })())",
  "a computed key": '((k, v) => ({ [k]: (n) => (v += n) })[k])("k", 0)',
  "a bound function": "function (box, n) { return (this.v += n + box.v++); }.bind({ v: 0 }, { v: 1 })",
  "private fields":
    "new (class { #v = 0; #list = []; add = (n) => (this.#v += n + this.#list.push(n)); })().add",
  "inherited private fields":
    "((o) => (n) => o.add(n))(new (class extends (class { #v = 0; add(n) { return (this.#v += n); } }) { #w = 0; add(n) { return super.add(n) + this.#w++; } })())",
  "static fields":
    "((C) => (n) => C.add(n))(class { static #v = 0; static w = 0; static add(n) { return (this.#v += n) + this.w++; } })",
  "a class's closure": "((v) => class { static add(n) { return (v += n); } }.add)(0)",
  "a frozen object's private field":
    "((o) => (n) => o.add(n))(Object.freeze(new (class { #v = 0; add(n) { return (this.#v += n); } })()))",
  "a function's property": "function self(n) { return (self.v = (self.v ?? 0) + n); }",
  "key order":
    '((o) => (n) => { const k = "k" + (n % 5); if (k in o) delete o[k]; else o[k] = n; return Object.keys(o).join("").charCodeAt(1) | 0; })({})',
  "a prototype":
    "((a, b, o) => (n) => (Object.setPrototypeOf(o, Object.getPrototypeOf(o) === a ? b : a), o.v))({ v: 1 }, { v: 2 }, {})",
  "a lazy getter":
    "((o) => (n) => (n % 7 ? 0 : o.v))({ count: 0, get v() { Object.defineProperty(this, 'v', { value: ++this.count, configurable: true }); return 9; } })",
  "a long array with holes":
    "((a) => (n) => { a[(n * 97) % 3000] = n; if (n % 5 === 0) a.length >>= 1; delete a[n]; return a.length + Object.keys(a).length; })([])",
  "an array's extra key": "((a) => (n) => (a.head = (a.head ?? 0) + a.push(n)))([])",
  "a Map and a Set":
    "((m, s) => (n) => { m.delete(n % 4) || m.set(n % 4, n); s.delete(n % 3) || s.add(n % 3); return [...m.values(), ...s].reduce((a, b) => a * 3 + b, 0); })(new Map(), new Set())",
  "weak collections":
    "((keys, m, s) => (n) => { const k = keys[n % 3]; m.has(k) || m.set(k, { v: 0 }); s.delete(k) || s.add(k); return (m.get(k).v += n) + s.has(k); })([{}, {}, {}], new WeakMap(), new WeakSet())",
  "a date and a RegExp":
    '((d, r) => (n) => (d.setTime(+d + n), r.test("aaaaa"), +d + r.lastIndex))(new Date(0), /a/g)',
  "typed arrays":
    "((a) => (n) => (a[(n * 131) % a.length] += n) + a[131])(new Uint8Array(new ArrayBuffer(20003), 2))",
  "a proxy":
    "((p) => (n) => (p.v += n))(((reads) => new Proxy({ v: 0 }, { get: (t, k) => t[k] + reads++ }))(0))",
  "a global":
    "((k) => (n) => (n > 3 ? (globalThis.programTotal = (globalThis.programTotal ?? 0) + n) : 0))()",
  "function names":
    "(() => { let v = 0; const f = () => v++, o = { g: function () { return v; } }; let h; h ||= () => v; return () => f() + (f.name + o.g.name + h.name).length; })()",
  "a generator within a call":
    "(() => { let v = 0; function* count(n) { while (n-- > 0) yield v++; } return (n) => [...count(n % 4)].length + v; })()",
  "WebAssembly that exports no state": `${instance(false)}.exports.next`,
  "WebAssembly memory that grows": `(({ next, grow, memory }) => { let words = new Int32Array(memory.buffer), calls = 0;
    return (n) => { if (++calls % 40 === 0) { grow(); words = new Int32Array(memory.buffer); } return next(n) + (words[99] += n); }; })(${instance(true)}.exports)`,
};

/** No checkpoint can hold these. */
export const UNRESTORABLE = {
  "a generator":
    "((tasks) => (n) => tasks.next(n).value)((function* () { for (let v = 0; ; ) v += yield v; })())",
  "an iterator":
    "((tasks) => (n) => tasks.next().value ?? n)(Array.from({ length: 999 }, (_, i) => i).values())",
};

/** Ways to hold a piece, as a function of its source. */
export const HOLDERS = [
  (piece) => piece,
  (piece) => `((f) => (n) => f(n))(${piece})`,
  (piece) => `new (class { #f = ${piece}; call = (n) => this.#f(n); })().call`,
  (piece) => `((m) => (n) => m.get("f")(n))(new Map([["f", ${piece}]]))`,
  // Made in mid-run, and made anew now and then.
  (piece) => `((f, calls = 0) => (n) => (calls++ % 70 === 9 && (f = ${piece}), f?.(n) ?? 0))()`,
];

export const programOf = (pieces) => `const pieces = [${pieces.join(",\n")}];
  const simulation = { name: "program", snapshots: false, init: () => (delete globalThis.programTotal, { sum: 0 }),
    step(state, { random }) { for (const piece of pieces) state.sum = (state.sum * 31 + piece(random.nextInt(50))) % 1000003; } };`;
