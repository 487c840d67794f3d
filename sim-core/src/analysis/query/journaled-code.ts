import type { AnyNode, CallExpression, Identifier, MemberExpression } from "acorn";
import { full } from "acorn-walk";
import { type Binding, resolveNames } from "../../instrument/scopes.ts";
import { type CodeSource, codeSourceOf } from "../../simulation/code-source.ts";
import { Insertions } from "../../instrument/insertions.ts";
import { parseBundle, userCodeStart } from "../trace/instrument.ts";
import { isMutator, listMentions, type Mention } from "../trace/mentions.ts";
import { isInOptionalChain, lastNameOf, targetsOf } from "../trace/syntax.ts";
import { journal } from "./journal.ts";

/** The name under which journaled code expects the `Journal`. */
export const JOURNAL = "retickJournal";
const GLOBAL_NAME = "__retickJournal";

/** Built-in methods that change neither their object nor their arguments. */
export const READING_METHODS: ReadonlySet<string> = /* @__PURE__ */ new Set(
  /* @__PURE__ */ (
    "at concat endsWith entries every filter find findIndex findLast findLastIndex flat flatMap from get has hasOwn " +
    "includes indexOf isArray isFinite isInteger isNaN join keys lastIndexOf map reduce slice some startsWith " +
    "stringify toFixed toReversed toSorted toString values"
  ).split(" "),
);
/** Those of Object, Reflect and Function that may write to their first argument. */
const ARGUMENT_WRITERS = ["assign", "defineProperty", "defineProperties", "deleteProperty", "call", "apply"];

/** What keeps an optional chain going after its first part has been wrapped in a call. */
function chainAfter({ object, optional, computed }: MemberExpression): string {
  return optional || !isInOptionalChain(object) ? "" : computed ? "?." : "?";
}

function journalCall({ callee, arguments: [first] }: CallExpression, insertions: Insertions): void {
  if (callee.type !== "MemberExpression" || callee.object.type === "Super") return;
  const { object, computed } = callee;
  const method = lastNameOf(callee);
  const writesArgument = ARGUMENT_WRITERS.includes(method ?? "") || lastNameOf(object) === "Reflect";
  if (writesArgument && first && first.type !== "SpreadElement")
    insertions.wrap(first, ` ${JOURNAL}.object((`, "))");
  // Dates and DataViews have many setters.
  if (method === undefined ? !computed : !isMutator(method) && !method.startsWith("set")) return;
  insertions.wrap(
    object,
    ` ${JOURNAL}.${method === undefined ? "object" : "receiver"}((`,
    `))${chainAfter(callee)}`,
  );
}

function slotReport(place: string): string {
  return `retickHolder=>${place},(retickHolder,retickValue)=>${place}=retickValue`;
}

/** Any method of an instance that a module made may change it, as a draw changes a generator. */
function mayChange(method: string, { declaration }: Binding): boolean {
  const isInstance = declaration.type === "VariableDeclarator" && declaration.init?.type === "NewExpression";
  return isMutator(method) || (isInstance && !READING_METHODS.has(method));
}

/** The reports with which each function begins, which tell the journal of variables that outlast the expression. */
function openingReports(mentions: readonly Mention[]): Map<AnyNode, Set<string>> {
  const reports = new Map<AnyNode, Set<string>>();
  const add = (owner: AnyNode, report: string): void =>
    void reports.set(owner, (reports.get(owner) ?? new Set<string>()).add(`${JOURNAL}.${report}`));
  for (const { variable } of mentions)
    if (variable.closure) add(variable.closure, `enters(${variable.closure.start})`);
  for (const { variable, owner } of mentions) add(owner, `uses(${variable.closure?.start ?? -1})`);
  return reports;
}

function openWith(node: AnyNode, reports: Set<string>, insertions: Insertions): void {
  const report = `${JOURNAL}.isOn&&(${[...reports].join()})`;
  const body = node.type === "PropertyDefinition" ? node.value : "params" in node ? node.body : undefined;
  if (body?.type === "BlockStatement")
    insertions.wrap({ start: body.start + 1, end: body.start + 1 }, `${report};`, "");
  else if (body) insertions.wrap(body, `(${report},`, ")");
}

/** Makes a function expression report each write to the journal first. Lines keep their numbers. */
export function withJournal(code: string, isBundle: boolean): string {
  const tree = parseBundle(code);
  const uses = resolveNames(tree);
  const userStart = userCodeStart(code);
  const mentions = isBundle ? listMentions(tree, uses, mayChange) : [];
  const openings = openingReports(mentions.filter(({ offset }) => offset > userStart));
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
    if (openings.has(node)) openWith(node, openings.get(node)!, insertions);
  });
  return insertions.applyTo(code);
}

const journaledSources = /* @__PURE__ */ new WeakMap<CodeSource, CodeSource>();

/** The same code, whose writes the journal can take back. Only for code that has a bundle. */
export function journaledCodeOf(original: CodeSource): CodeSource {
  const known = journaledSources.get(original);
  if (known) return known;
  const bundle = original.bundle!;
  const source = codeSourceOf({
    ...bundle,
    code: `((${JOURNAL}) => ${withJournal(bundle.code, true)})(${GLOBAL_NAME})`,
  });
  const journaled: CodeSource = {
    bundle,
    locate: (stack) => source.locate(stack),
    load(...args) {
      Reflect.set(globalThis, GLOBAL_NAME, journal);
      return source.load(...args);
    },
  };
  journaledSources.set(original, journaled);
  return journaled;
}
