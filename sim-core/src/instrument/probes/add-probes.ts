// The tracer's pass over a bundle: functions, classes and statements. See probe-writer.ts for the form of a probe.
import type * as ast from "acorn";
import { type AnyNode, tokTypes } from "acorn";
import { full } from "acorn-walk";
import type { Insertions } from "../insertions.ts";
import { resolveVariables } from "../scopes.ts";
import { isFunctionOrClass, keyOf, parseBundle, userCodeStart } from "../syntax.ts";
import { ExpressionProbes } from "./expressions.ts";
import {
  type Context,
  inBranch,
  literalOperand,
  operandOf,
  ProbeWriter,
  type Span,
  TRACER,
} from "./probe-writer.ts";
import { ENTRY_SLOT, type Site, type Subject, type TracedFunction, type TracedVariable } from "./sites.ts";

/** sim-core's classes that hold a game's data. The rest of sim-core counts as built in. */
const CORE_COLLECTIONS = ["SortedMap", "SortedSet", "BoundedList", "Table", "EntityPool", "IdGenerator"];

/** The slots of the branches in a statement that lead to a jump out of it; undefined if it has no such jump. */
type Jumps = readonly number[] | undefined;

/** The index of the first offset that is at least this one. */
function indexFrom(offsets: readonly number[], offset: number): number {
  let below = -1;
  for (let stride = 1 << 30; stride > 0; stride >>= 1) if (offsets[below + stride] < offset) below += stride;
  return below + 1;
}

class ProbePass {
  readonly writer: ProbeWriter;
  private readonly expressions: ExpressionProbes;
  private readonly arrowEnds: number[] = [];
  /** Where the code leaves a semicolon out. A probe's parenthesis on the next line would make a call of it. */
  private readonly semicolons = new Set<number>();
  private readonly withArguments = new Set<AnyNode>();

  constructor(code: string) {
    const optionals: number[] = [];
    const argumentsUses: number[] = [];
    const tree = parseBundle(code, {
      onInsertedSemicolon: (offset) => void this.semicolons.add(offset),
      onToken: ({ type, start, end }) => {
        if (type === tokTypes.arrow) this.arrowEnds.push(end);
        else if (type === tokTypes.questionDot) optionals.push(start);
        else if (type === tokTypes.name && code.startsWith("arguments", start)) argumentsUses.push(start);
      },
    });
    const userStart = userCodeStart(code);
    const privateCode = new Set<string>();
    const collections: ast.VariableDeclarator[] = [];
    full(tree, (node) => {
      if (node.type === "MethodDefinition" && node.key.type === "PrivateIdentifier")
        privateCode.add(node.key.name);
      else if (node.type === "FunctionExpression" || node.type === "FunctionDeclaration") {
        if (argumentsUses[indexFrom(argumentsUses, node.start)] < node.end) this.withArguments.add(node);
      } else if (
        node.type === "VariableDeclarator" &&
        node.start < userStart &&
        node.init?.type === "ClassExpression"
      ) {
        if (CORE_COLLECTIONS.includes((node.id as ast.Identifier).name)) collections.push(node);
      }
    });
    this.writer = new ProbeWriter(resolveVariables(tree));
    this.expressions = new ExpressionProbes(this.writer, {
      definition: (node, at, name) => this.definition(node, at, name),
      optionalAfter: (offset) => optionals[indexFrom(optionals, offset)],
      privateCode,
    });
    this.modules(tree, userStart, collections);
  }

  private modules(
    tree: ast.FunctionExpression,
    userStart: number,
    collections: ast.VariableDeclarator[],
  ): void {
    const { writer } = this;
    const statements = tree.body.body.filter(({ start }) => start > userStart);
    const body = { start: statements.at(0)?.start ?? tree.end - 1, end: tree.end - 1 };
    const at = writer.enter(body, undefined, "modules");
    writer.owners.set(tree, { fn: at.fn, body });
    for (const { id, init } of collections) this.definition(init!, at, (id as ast.Identifier).name);
    writer.close(body.start, `;var retickT,retickScope0,retickF=${TRACER}.beginLoading();`);
    this.statements(statements, at);
    writer.close(body.end, `;${TRACER}.endLoading();`);
  }

  private definition(node: AnyNode, outer: Context, name: string | undefined): void {
    if (node.type === "ClassExpression" || node.type === "ClassDeclaration")
      this.classBody(node, outer, node.id?.name ?? name);
    else this.functionBody(node as ast.Function & AnyNode, (node as ast.Function).id?.name ?? name);
  }

  /** `hasThis` is false where `this` cannot be read as the function begins. */
  private functionBody(
    node: ast.Function & AnyNode,
    name: string | undefined,
    hasThis = node.type !== "ArrowFunctionExpression",
  ): void {
    const { writer, expressions } = this;
    const { body } = node;
    const isResumable = node.generator || node.async;
    const at = { ...writer.enter(node, name, "function"), isResumable, holdsThis: hasThis && !isResumable };
    writer.owners.set(node, { fn: at.fn, body });
    const { isInLoopHead } = expressions.writes;
    expressions.writes.isInLoopHead = false;
    const parameters = node.params.flatMap((parameter, index) =>
      parameter.type === "RestElement"
        ? expressions.writes.pattern(parameter.argument, { restFrom: index }, at)
        : expressions.writes.pattern(parameter, { argument: index }, at),
    );
    const given = hasThis ? `,this${this.withArguments.has(node) ? ",arguments" : ""}` : "";
    if (body.type === "BlockStatement") {
      this.statements(body.body, at);
      this.frame(body, body.start + 1, at, given, parameters);
    } else {
      this.leave(body, body, "return", at);
      const arrowEnd = this.arrowEnds[indexFrom(this.arrowEnds, body.start + 1) - 1];
      writer.close(arrowEnd, `{${this.prologue(at.fn, given, parameters)}return(`);
      writer.close(node.end, ")}");
    }
    expressions.writes.isInLoopHead = isInLoopHead;
  }

  private prologue({ id, scopeName }: TracedFunction, given: string, parameters: readonly string[]): string {
    const declaration = `var retickT,${scopeName ? `${scopeName},` : ""}retickF=${TRACER}.recording?.enter(${id}${given});`;
    return declaration + parameters.map((probe) => `${probe};`).join("");
  }

  private frame(block: Span, start: number, at: Context, given: string, parameters: readonly string[]): void {
    const { writer } = this;
    const end = block.end - 1;
    writer.close(start, this.prologue(at.fn, given, parameters));
    writer.close(end, `;${writer.probe(writer.site("exit", { start: end, end }, at, [], {}), "")}`);
  }

  private classBody(node: ast.Class & AnyNode, outer: Context, className: string | undefined): void {
    const { writer, expressions } = this;
    if (node.superClass) expressions.visit(node.superClass, outer);
    for (const member of node.body.body) {
      if (member.type === "StaticBlock") {
        if (member.body.length === 0) continue;
        const at = writer.enter(member, className, "function");
        writer.owners.set(member, { fn: at.fn, body: member });
        this.statements(member.body, at);
        this.frame(member, member.body[0].start, at, ",this", []);
        continue;
      }
      const key = member.key.type === "PrivateIdentifier" ? `#${member.key.name}` : keyOf(member);
      if (member.computed) expressions.visit(member.key, outer);
      if (member.type === "PropertyDefinition") this.field(member, key, className, outer);
      else if (member.kind !== "constructor") this.functionBody(member.value, key);
      else this.functionBody(member.value, `new ${className ?? "class"}`, !node.superClass);
    }
  }

  private field(
    node: ast.PropertyDefinition,
    key: string | undefined,
    className: string | undefined,
    outer: Context,
  ): void {
    const { writer } = this;
    const { value } = node;
    if (value && isFunctionOrClass(value)) this.definition(value, outer, key);
    else if (value) {
      const at = writer.enter(node, className, "initializer");
      const member = { object: { sources: [], slot: ENTRY_SLOT }, key: literalOperand(key) };
      const target = writer.site("target", node, at, [], { member, isRead: false });
      const { sources } = this.expressions.visit(value, at);
      writer.wrap(value, writer.site("write", node, at, sources, { target, operator: "field" }));
      writer.before(value, `${TRACER}.recording?.enter(${at.fn.id},this)`);
    }
    this.endStatement(node);
  }

  private endStatement({ end }: Span): void {
    if (this.semicolons.delete(end)) this.writer.close(end, ";");
  }

  private statements(nodes: readonly AnyNode[], outer: Context): Jumps {
    let at = outer;
    let all: Jumps;
    for (const node of nodes) {
      const jumps = this.statement(node, at);
      if (jumps) all = [...(all ?? []), ...jumps];
      if (jumps?.length) at = { ...at, guardSlots: jumps };
    }
    return all;
  }

  private statement(node: AnyNode, at: Context): Jumps {
    const jumps = this.statementInside(node, at);
    this.endStatement(node);
    return jumps;
  }

  private statementInside(node: AnyNode, at: Context): Jumps {
    const { expressions } = this;
    switch (node.type) {
      case "ExpressionStatement":
        return void expressions.visit(node.expression, at);
      case "VariableDeclaration":
        return void node.declarations.forEach((each) =>
          expressions.writes.declarator(each, node.kind === "var", at),
        );
      case "FunctionDeclaration":
      case "ClassDeclaration":
        return void this.definition(node, at, undefined);
      case "BlockStatement":
        return this.statements(node.body, at);
      case "LabeledStatement":
        return this.statement(node.body, at);
      case "ReturnStatement":
      case "ThrowStatement":
        this.leave(node, node.argument, node.type === "ThrowStatement" ? "throw" : "return", at);
        return [];
      case "BreakStatement":
      case "ContinueStatement":
        return [];
      case "IfStatement": {
        const test = expressions.branch(node.test, at, { test: "truth" });
        const arms = [node.consequent, node.alternate].map(
          (arm) => arm && this.statement(arm, inBranch(at, test)),
        );
        test.mayJump = arms.some(Boolean);
        return test.mayJump ? [test.slot, ...arms.flatMap((arm) => arm ?? [])] : undefined;
      }
      case "SwitchStatement": {
        const inside = inBranch(at, expressions.branch(node.discriminant, at, { test: "value" }));
        for (const { test, consequent } of node.cases) {
          if (test) expressions.visit(test, inside);
          this.statements(consequent, inside);
        }
        return undefined;
      }
      case "TryStatement":
        return this.tryStatement(node, at);
      case "ForInStatement":
      case "ForOfStatement":
        return void this.forEachLoop(node, at);
      case "ForStatement":
      case "WhileStatement":
      case "DoWhileStatement":
        return void this.loop(node, at);
      default:
        return undefined;
    }
  }

  private leave(node: Span, value: AnyNode | null | undefined, how: "return" | "throw", at: Context): void {
    const { writer } = this;
    const site = writer.site("return", node, at, value ? this.expressions.visit(value, at).sources : [], {
      how,
    });
    if (value) writer.wrap(value, site);
    else writer.close(node.start + how.length, ` void ${writer.probe(site, "")}`);
  }

  private tryStatement({ block, handler, finalizer }: ast.TryStatement, at: Context): Jumps {
    const jumps = this.statement(block, at);
    if (handler) {
      const { param, body } = handler;
      const caught = this.writer.site("operand", { start: handler.start, end: handler.start }, at, [], {});
      this.block(
        body,
        [
          this.writer.probe(caught, ""),
          ...(param ? this.expressions.writes.pattern(param, "thrown", at) : []),
        ],
        at,
      );
    }
    if (finalizer) this.statement(finalizer, at);
    return jumps;
  }

  /** Puts probes before a statement, in a block of their own. */
  private block(node: AnyNode, probes: readonly string[], at: Context): void {
    this.statement(node, at);
    this.writer.open(node.start, `{${probes.join(";")};`);
    this.writer.close(node.end, "}");
  }

  private loop(node: ast.ForStatement | ast.WhileStatement | ast.DoWhileStatement, at: Context): void {
    const { expressions } = this;
    const inHead = (part: AnyNode | null | undefined, where: Context): void => {
      expressions.writes.isInLoopHead = true;
      if (part?.type === "VariableDeclaration") this.statementInside(part, where);
      else if (part) expressions.visit(part, where);
      expressions.writes.isInLoopHead = false;
    };
    if (node.type === "ForStatement") inHead(node.init, at);
    const test = node.test && expressions.branch(node.test, at, { test: "truth", isLoop: true });
    const inside = test && node.type !== "DoWhileStatement" ? inBranch(at, test) : at;
    if (node.type === "ForStatement") inHead(node.update, inside);
    this.statement(node.body, inside);
  }

  private forEachLoop(node: ast.ForInStatement | ast.ForOfStatement, at: Context): void {
    const { writer, expressions } = this;
    const { left, right } = node;
    const subject = expressions.held(right, at);
    const loop = writer.wrap(
      right,
      writer.site("loop", right, at, subject.sources, { subject, overKeys: node.type === "ForInStatement" }),
    );
    const round = writer.site("round", right, at, [], { loop });
    const inside = inBranch(at, round);
    const target = left.type === "VariableDeclaration" ? left.declarations[0].id : left;
    const element: Subject = operandOf(round);
    this.block(
      node.body,
      [writer.probe(round, ""), ...expressions.writes.pattern(target, element, inside)],
      inside,
    );
  }
}

export interface Probes {
  insertions: Insertions;
  sites: readonly Site[];
  functions: readonly TracedFunction[];
  variables: ReadonlyMap<number, TracedVariable>;
}

/** `code` is a bundle. Every line keeps its number. */
export function addProbes(code: string): Probes {
  const { writer } = new ProbePass(code);
  return {
    insertions: writer.finish(),
    sites: writer.sites,
    functions: writer.functions,
    variables: writer.variables,
  };
}
