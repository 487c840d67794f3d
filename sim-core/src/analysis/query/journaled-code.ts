// The rewrite that makes code report its writes to the journal, just before it makes them.
import type { AnyNode, CallExpression, Identifier, MemberExpression } from "acorn";
import { full } from "acorn-walk";
import { Insertions } from "../../instrument/insertions.ts";
import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import { resolveNames } from "../../instrument/scopes.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { isInOptionalChain, lastNameOf, parseBundle, targetsOf } from "../../instrument/syntax.ts";
import { isAmong, writesArgument, writesReceiver } from "./built-in-writers.ts";
import { journal } from "./journal.ts";

/** The name under which journaled code expects the `Journal`. */
export const JOURNAL = "retickJournal";

/** Built-in methods that change neither their object nor their arguments. */
export const READING_METHODS: ReadonlySet<string> = /* @__PURE__ */ new Set(
  /* @__PURE__ */ (
    "at concat endsWith entries every filter find findIndex findLast findLastIndex flat flatMap from get has hasOwn " +
    "includes indexOf isArray isFinite isInteger isNaN join keys lastIndexOf map reduce slice some startsWith " +
    "stringify toFixed toReversed toSorted toString values"
  ).split(" "),
);

/** What keeps an optional chain going after its first part has been wrapped in a call. */
function chainAfter({ object, optional, computed }: MemberExpression): string {
  return optional || !isInOptionalChain(object) ? "" : computed ? "?." : "?";
}

/** As `log.push` in `log.push.bind(log)`: a method that may be a built-in writer, and is called from elsewhere. */
function mayBeWriter(node: AnyNode): boolean {
  const name = node.type === "MemberExpression" ? lastNameOf(node) : undefined;
  return writesReceiver(name) || writesArgument(name);
}

/** `super.push(x)` and `super.count = 1` write to `this`. */
function journalThis(node: AnyNode, insertions: Insertions): void {
  insertions.wrap(node, ` ${JOURNAL}.after(${JOURNAL}.object(this),(`, "))");
}

function journalCall(call: CallExpression, insertions: Insertions): void {
  const { callee } = call;
  const [first] = call.arguments;
  if (first && mayBeWriter(first)) insertions.wrap(first, ` ${JOURNAL}.callee((`, "))");
  if (callee.type !== "MemberExpression") return;
  const { object, computed } = callee;
  const method = lastNameOf(callee);
  if (method === "bind" && mayBeWriter(object) && !isInOptionalChain(object))
    insertions.wrap(object, ` ${JOURNAL}.standIn((`, "))");
  const mayWriteFirst = writesArgument(method) || isAmong(lastNameOf(object), "Reflect Atomics");
  if (mayWriteFirst && first && first.type !== "SpreadElement")
    insertions.wrap(first, ` ${JOURNAL}.object((`, "))");
  if (method === undefined ? !computed : !writesReceiver(method)) return;
  if (object.type === "Super") return call.optional ? undefined : journalThis(call, insertions);
  insertions.wrap(
    object,
    ` ${JOURNAL}.${method === undefined ? "object" : "receiver"}((`,
    `))${chainAfter(callee)}`,
  );
}

function slotReport(place: string): string {
  return `retickHolder=>${place},(retickHolder,retickValue)=>${place}=retickValue`;
}

/** For one function expression. */
export function journalInsertions(code: string): Insertions {
  const tree = parseBundle(code);
  const uses = resolveNames(tree);
  const insertions = new Insertions();
  full(tree, (node) => {
    if (node.type === "CallExpression") {
      journalCall(node, insertions);
      // A variable may hold a built-in, as after `const { assign } = Object`.
      const use = uses.get(node.callee as Identifier);
      if (use?.isOuter && use.binding) insertions.wrap(node.callee, ` ${JOURNAL}.callee(`, ")");
    }
    const isLoop = node.type === "ForInStatement" || node.type === "ForOfStatement";
    for (const target of targetsOf(node)) {
      if (target.type === "MemberExpression" && target.object.type === "Super")
        journalThis(isLoop ? node.right : node, insertions);
      else if (target.type === "MemberExpression") {
        const { object, property } = target;
        if (property.type !== "PrivateIdentifier")
          insertions.wrap(object, ` ${JOURNAL}.object((`, `))${chainAfter(target)}`);
        else
          insertions.wrap(object, ` ${JOURNAL}.slot((`, `),${slotReport(`retickHolder.#${property.name}`)})`);
      } else if (uses.get(target as Identifier)?.isOuter) {
        const report = `${JOURNAL}.isOn&&${JOURNAL}.slot(0,${slotReport((target as Identifier).name)})`;
        insertions.wrap(isLoop ? node.right : node, ` ${JOURNAL}.after(${report},(`, "))");
      }
    }
  });
  return insertions;
}

const journaled = /* @__PURE__ */ new WeakMap<SimulationBundle, RewrittenCode>();

export function journaledCodeOf(bundle: SimulationBundle): RewrittenCode {
  if (!journaled.has(bundle))
    journaled.set(bundle, rewrittenCode(bundle, journalInsertions(bundle.code), { [JOURNAL]: journal }));
  return journaled.get(bundle)!;
}
