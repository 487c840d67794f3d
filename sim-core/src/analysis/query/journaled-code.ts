// The rewrite that makes code report its writes to the journal, just before it makes them.
import { type CallExpression, type Identifier, type MemberExpression, parseExpressionAt } from "acorn";
import { full } from "acorn-walk";
import { Insertions } from "../../instrument/insertions.ts";
import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import { PARSE_OPTIONS, resolveNames } from "../../instrument/scopes.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { isInOptionalChain, lastNameOf, targetsOf } from "../../instrument/syntax.ts";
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
/** Built-in methods that change their object. So do the many setters of dates and DataViews. */
const WRITING_METHODS =
  "add clear copyWithin delete exec fill pop push reverse shift sort splice test unshift";
/** Those of Object, Function and String that may write to their first argument, as all of Reflect and Atomics may. */
const ARGUMENT_WRITERS = "apply assign call defineProperties defineProperty match replace setPrototypeOf";

const isAmong = (name: string | undefined, names: string): boolean =>
  name !== undefined && names.split(" ").includes(name);

/** What keeps an optional chain going after its first part has been wrapped in a call. */
function chainAfter({ object, optional, computed }: MemberExpression): string {
  return optional || !isInOptionalChain(object) ? "" : computed ? "?." : "?";
}

function journalCall({ callee, arguments: [first] }: CallExpression, insertions: Insertions): void {
  if (callee.type !== "MemberExpression" || callee.object.type === "Super") return;
  const { object, computed } = callee;
  const method = lastNameOf(callee);
  const writesArgument = isAmong(method, ARGUMENT_WRITERS) || isAmong(lastNameOf(object), "Reflect Atomics");
  if (writesArgument && first && first.type !== "SpreadElement")
    insertions.wrap(first, ` ${JOURNAL}.object((`, "))");
  if (method === undefined ? !computed : !isAmong(method, WRITING_METHODS) && !method.startsWith("set"))
    return;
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
  const tree = parseExpressionAt(code, 0, PARSE_OPTIONS);
  const uses = resolveNames(tree);
  const insertions = new Insertions();
  full(tree, (node) => {
    if (node.type === "CallExpression") journalCall(node, insertions);
    for (const target of targetsOf(node)) {
      if (target.type === "MemberExpression" && target.object.type !== "Super") {
        const { object, property } = target;
        if (property.type !== "PrivateIdentifier")
          insertions.wrap(object, ` ${JOURNAL}.object((`, `))${chainAfter(target)}`);
        else
          insertions.wrap(object, ` ${JOURNAL}.slot((`, `),${slotReport(`retickHolder.#${property.name}`)})`);
      } else if (uses.get(target as Identifier)?.isOuter) {
        const report = `${JOURNAL}.isOn&&${JOURNAL}.slot(0,${slotReport((target as Identifier).name)})`;
        const isLoop = node.type === "ForInStatement" || node.type === "ForOfStatement";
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
