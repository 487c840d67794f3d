// A checkpoint must reach all that a game can, and JavaScript hides three things: the variables that a closure has
// captured, private fields, and what a bound function holds. This rewrite opens them and changes nothing else. Each
// function that captures something is passed, as it is made, through a call that attaches an accessor to it:
//
//     const next = () => ++count;
//     const next = heap.fn({ "next": () => ++count }["next"], 7, (k, v) => { switch (k) { case 0: return count; case -1: count = v; } });
//
// The accessor stands where the function does, so its names mean the same. The object literal keeps the function's name.
import type { AnyNode, Class, Function as FunctionNode, ObjectExpression } from "acorn";
import { base, recursive, type RecursiveVisitors } from "acorn-walk";
import { Insertions } from "./insertions.ts";
import { type CapturedVariable, findCaptures } from "./scopes.ts";
import { isInOptionalChain, parseBundle } from "./syntax.ts";

/** The name under which the rewritten code expects its `ClosureRegistry`. */
export const HEAP = "retickHeap";

/** A place in the code that makes closures. An accessor reads `variables[k]` for `k`, and writes it for `~k`. */
export interface ClosureSite {
  variables: readonly CapturedVariable[];
  /** Of an object literal: the keys of its methods, or undefined where one is computed or an accessor. */
  methodKeys?: readonly string[];
  /** Of a class: its instances' private fields, which a second accessor reads and writes in the same way. */
  privateFields?: readonly string[];
}

interface Context {
  /** The name that an anonymous function takes here. */
  name?: string;
  /** The arrow functions around this place that share its `this`. */
  arrows: { usesThis: boolean }[];
}

type Visit = (node: AnyNode, context: Context, as?: string) => void;

const THIS: CapturedVariable = { name: "this", offset: 0, isReassigned: false };
const NAMING_OPERATORS = ["=", "&&=", "||=", "??="];

const isFunction = ({ type }: AnyNode): boolean =>
  type === "FunctionExpression" || type === "ArrowFunctionExpression";
const isClosure = (node: AnyNode): boolean => isFunction(node) || node.type === "ClassExpression";

function staticKeyOf({ key, computed }: { key: AnyNode; computed: boolean }): string | undefined {
  if (computed) return undefined;
  if (key.type === "Literal") return String(key.value);
  return key.type === "PrivateIdentifier" ? `#${key.name}` : (key as AnyNode & { name: string }).name;
}

function casesOf(places: readonly { name: string; isReassigned: boolean }[]): string {
  const reads = places.map(({ name }, k) => `case ${k}:return ${name};`);
  const writes = places.map(({ name, isReassigned }, k) =>
    isReassigned ? `case ${~k}:${name}=retickValue;return;` : "",
  );
  return `switch(retickKey){${reads.join("")}${writes.join("")}}`;
}

class ClosureExposer {
  readonly sites: ClosureSite[] = [];
  readonly insertions = new Insertions();
  private readonly capturedBy: (node: AnyNode) => CapturedVariable[];

  constructor(capturedBy: ClosureExposer["capturedBy"]) {
    this.capturedBy = capturedBy;
  }

  /** The site's number and its accessor, as arguments of a call. */
  describe(site: ClosureSite): string {
    return `${this.sites.push(site) - 1},(retickKey,retickValue)=>{${casesOf(site.variables)}}`;
  }

  /** Declarations are hoisted, so they get their accessors before the block's first statement. */
  block(statements: readonly AnyNode[], first = ""): void {
    const byName = new Map(
      statements.flatMap((node) =>
        node.type === "FunctionDeclaration" ? [[node.id!.name, node] as const] : [],
      ),
    );
    const calls = [...byName].map(([name, node]) => {
      const variables = this.capturedBy(node);
      return variables.length > 0 ? `${HEAP}.fn(${name},${this.describe({ variables })});` : "";
    });
    const text = first + calls.join("");
    const start = statements.find((node) => !("directive" in node))?.start;
    if (text && start !== undefined) this.insertions.wrap({ start, end: start }, text, "");
  }

  private wrap(node: AnyNode, before: string, after: string): void {
    // Parentheses for `new function () {}`. An arrow function can begin a statement, where they could make a call.
    const [open, close] = node.type === "ArrowFunctionExpression" ? [" ", ""] : ["(", ")"];
    this.insertions.wrap(node, open + before, after + close);
  }

  /** Visits a function's inside, and gives what it captures. */
  private enter(node: FunctionNode, { arrows }: Context, visit: Visit): CapturedVariable[] {
    const own = { usesThis: false };
    base.Function!(node, { arrows: node.type === "ArrowFunctionExpression" ? [...arrows, own] : [] }, visit);
    return [...this.capturedBy(node as AnyNode), ...(own.usesThis ? [THIS] : [])];
  }

  private functionExpression(node: FunctionNode & AnyNode, context: Context, visit: Visit): void {
    const variables = this.enter(node, context, visit);
    if (variables.length === 0) return;
    const { name } = context;
    const key = name === undefined || node.id ? undefined : JSON.stringify(name);
    const [open, close] = key ? [`{${name === "__proto__" ? `[${key}]` : key}:`, `}[${key}]`] : ["", ""];
    this.wrap(node, `${HEAP}.fn(${open}`, `${close},${this.describe({ variables })})`);
  }

  private objectLiteral(node: ObjectExpression, { arrows }: Context, visit: Visit): void {
    const variables = new Set<CapturedVariable>();
    const keys: (string | undefined)[] = [];
    for (const property of node.properties) {
      if (property.type !== "Property") {
        visit(property.argument, { arrows });
        continue;
      }
      const { value, method, kind, computed } = property;
      const key = staticKeyOf(property);
      if (computed) visit(property.key, { arrows });
      if (!method && kind === "init" && !(computed && isFunction(value))) {
        visit(value, { arrows, name: isClosure(value) && key !== "__proto__" ? key : undefined });
        continue;
      }
      // These cannot be wrapped one by one, or would lose their names.
      const captured = this.enter(value as FunctionNode, { arrows }, visit);
      for (const variable of captured) variables.add(variable);
      if (captured.length > 0) keys.push(kind === "init" ? key : undefined);
    }
    const methodKeys = keys.every((key) => key !== undefined) ? keys : undefined;
    if (keys.length > 0)
      this.wrap(node, `${HEAP}.methods(`, `,${this.describe({ variables: [...variables], methodKeys })})`);
  }

  private classBody(node: Class & AnyNode, { arrows }: Context, visit: Visit): void {
    const fieldsOf = (isStatic: boolean): string[] =>
      node.body.body.flatMap((member) =>
        member.type === "PropertyDefinition" &&
        member.key.type === "PrivateIdentifier" &&
        member.static === isStatic
          ? `#${member.key.name}`
          : [],
      );
    const privateFields = fieldsOf(false);
    const variables = [
      ...this.capturedBy(node).filter(({ name }) => name !== "arguments"),
      ...fieldsOf(true).map((field) => ({ name: `this.${field}`, offset: node.start, isReassigned: true })),
    ];
    if (node.superClass) visit(node.superClass, { arrows });
    if (variables.length > 0 || privateFields.length > 0) {
      const places = privateFields.map((field) => ({ name: `retickObject.${field}`, isReassigned: true }));
      const fields = places.length > 0 ? `,(retickObject,retickKey,retickValue)=>{${casesOf(places)}}` : "";
      this.insertions.add(
        node.body.start + 1,
        `static{${HEAP}.cls(this,${this.describe({ variables, privateFields })}${fields})}`,
      );
    }
    for (const member of node.body.body) {
      if (member.type === "StaticBlock") {
        visit(member, { arrows: [] });
        continue;
      }
      if (member.computed) visit(member.key, { arrows });
      // A function in a field with a computed key would lose its name.
      const isMethod =
        member.type === "MethodDefinition" || (member.computed && member.value && isFunction(member.value));
      if (isMethod) base.Function!(member.value as FunctionNode, { arrows: [] }, visit);
      else if (member.value)
        visit(member.value, { arrows: [], name: isClosure(member.value) ? staticKeyOf(member) : undefined });
    }
  }

  visitors(): RecursiveVisitors<Context> {
    const naming = (
      target: AnyNode,
      value: AnyNode | null | undefined,
      { arrows }: Context,
      visit: Visit,
    ): void => {
      visit(target, { arrows }, "Pattern");
      if (value)
        visit(value, {
          arrows,
          name: target.type === "Identifier" && isClosure(value) ? target.name : undefined,
        });
    };
    const usesThis = (_: AnyNode, { arrows }: Context): void =>
      arrows.forEach((arrow) => (arrow.usesThis = true));
    const withBlock = (statements: AnyNode[], context: Context, visit: Visit): void => {
      for (const statement of statements) visit(statement, context);
      this.block(statements);
    };
    return {
      FunctionExpression: (node, context, visit) => this.functionExpression(node, context, visit),
      ArrowFunctionExpression: (node, context, visit) => this.functionExpression(node, context, visit),
      FunctionDeclaration: (node, _, visit) => base.Function!(node, { arrows: [] }, visit),
      ObjectExpression: (node, context, visit) => this.objectLiteral(node, context, visit),
      ClassExpression: (node, context, visit) => this.classBody(node, context, visit),
      ClassDeclaration: (node, context, visit) => this.classBody(node, context, visit),
      BlockStatement: (node, context, visit) => withBlock(node.body, context, visit),
      StaticBlock: (node, context, visit) => withBlock(node.body, context, visit),
      SwitchStatement: ({ discriminant, cases }, context, visit) => {
        visit(discriminant, context);
        for (const { test, consequent } of cases) {
          if (test) visit(test, context);
          withBlock(consequent, context, visit);
        }
      },
      VariableDeclarator: (node, context, visit) => naming(node.id, node.init, context, visit),
      AssignmentPattern: (node, context, visit) => naming(node.left, node.right, context, visit),
      AssignmentExpression: (node, context, visit) =>
        NAMING_OPERATORS.includes(node.operator)
          ? naming(node.left, node.right, context, visit)
          : base.AssignmentExpression!(node, context, visit),
      ThisExpression: usesThis,
      Super: usesThis,
      CallExpression: (node, context, visit) => {
        const { callee } = node;
        const isBind =
          callee.type === "MemberExpression" &&
          staticKeyOf({ key: callee.property, computed: callee.computed }) === "bind";
        if (!isBind || callee.object.type === "Super" || isInOptionalChain(callee.object))
          return base.CallExpression!(node, context, visit);
        visit(callee.object, context);
        this.insertions.wrap(callee.object, ` ${HEAP}.binder((`, "))");
        for (const argument of node.arguments) visit(argument, context);
      },
    };
  }
}

/** `code` is a bundle: one function, whose variables are those of its modules. Every line keeps its number. */
export function exposeClosures(code: string): { insertions: Insertions; sites: ClosureSite[] } {
  const semicolons: number[] = [];
  const onInsertedSemicolon = (offset: number): void => void semicolons.push(offset);
  const tree = parseBundle(code, { onInsertedSemicolon });
  const { moduleVariables, capturedBy } = findCaptures(tree);
  const exposer = new ClosureExposer(capturedBy);
  const visitors = exposer.visitors();
  const statements = tree.body.body;
  for (const statement of statements) recursive(statement, { arrows: [] }, visitors);
  exposer.block(statements, `${HEAP}.modules(${exposer.describe({ variables: moduleVariables })});`);
  // A wrapped function could otherwise be called by a parenthesis on the next line.
  for (const offset of semicolons) exposer.insertions.add(offset, ";");
  return { insertions: exposer.insertions, sites: exposer.sites };
}
