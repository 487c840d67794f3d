import { type AnyNode, type Node, parseExpressionAt } from "acorn";
import type * as ast from "acorn";
import { base, recursive, type RecursiveVisitors } from "acorn-walk";
import { PARSE_OPTIONS } from "../../instrument/scopes.ts";
import { Insertions } from "../../instrument/insertions.ts";
import type { LiteralPart, Site, SiteKind } from "./site.ts";
import { isFunctionOrClass, isInOptionalChain, keyOf, lastNameOf, objectsWrittenBy } from "./syntax.ts";

/** The name under which instrumented code expects its `Probes`. */
export const PROBES = "retickProbes";

/** What gets a probe. "variables" adds to "fields" the plain variables, which `save` and `inspect` may read. */
export type Coverage = "fields" | "variables" | "awaits";

interface Context {
  scope: Site["scope"];
  /** The name that an anonymous function takes here. */
  nameHint?: string;
  /** After `new`, a probe needs parentheses, or it would be the thing constructed. */
  afterNew?: boolean;
}

type Visit = (node: AnyNode, context: Context, as?: string) => void;

class Instrumenter {
  readonly sites: Site[] = [];
  readonly insertions = new Insertions();
  private readonly coverage: Coverage;
  /** Expressions whose value goes through a probe, with the start of that probe's call. */
  private readonly operands = new Map<Node, string>();
  private readonly chainEnds = new Set<Node>();

  constructor(coverage: Coverage) {
    this.coverage = coverage;
  }

  private wrap(node: Node, before: string, after: string, inside: () => void): void {
    this.insertions.add(node.start, before);
    inside();
    this.insertions.add(node.end, after);
  }

  private probe(kind: SiteKind, node: Node, at: Context, inside: () => void, more?: Partial<Site>): void {
    if ((kind === "await") !== (this.coverage === "awaits")) return inside();
    const { start, end } = node;
    const index = this.sites.push({ kind, start, end, offset: start, scope: at.scope, ...more }) - 1;
    const before = `${PROBES}.leave(${PROBES}.enter(${index}),(`;
    this.wrap(node, at.afterNew ? `(${before}` : ` ${before}`, at.afterNew ? ")))" : "))", inside);
  }

  private touch(node: AnyNode): void {
    const isValue = !["Super", "SpreadElement", "Literal"].includes(node.type) && !isFunctionOrClass(node);
    if (isValue && !isInOptionalChain(node)) this.operands.set(node, "touch(");
  }

  private write(node: AnyNode, target: AnyNode, at: Context, inside: () => void): void {
    if (target.type === "Identifier" && this.coverage !== "variables") return inside();
    for (const object of objectsWrittenBy(node)) this.touch(object);
    this.probe("write", node, at, inside);
  }

  private call(node: ast.CallExpression | ast.NewExpression, at: Context, visit: Visit): void {
    const { callee } = node;
    const { scope } = at;
    const inside = (): void => {
      visit(callee, { scope, afterNew: node.type === "NewExpression" }, "Expression");
      for (const argument of node.arguments) visit(argument, { scope }, "Expression");
    };
    if (isInOptionalChain(node) && !this.chainEnds.has(node)) return inside();
    const isMethod = callee.type === "MemberExpression" && node.type === "CallExpression";
    if (isMethod) this.touch(callee.object);
    // Built-ins such as Object.assign and Reflect.set write to their first argument.
    if (node.arguments.length > 0) this.touch(node.arguments[0]);
    this.probe("call", node, at, inside, { offset: isMethod ? callee.property.start : node.start });
  }

  private partOf(node: AnyNode, index: number): LiteralPart {
    const offset = node.start;
    const reporting = (operand: Node, reports: LiteralPart["reports"], key?: string): LiteralPart => {
      this.operands.set(operand, `report(${index},`);
      return { offset, key, reports };
    };
    if (node.type === "SpreadElement") return reporting(node.argument, "source");
    if (node.type !== "Property") return { offset, key: String(index) };
    const key = keyOf(node);
    if (key === undefined) return reporting(node.key, "key");
    const { value } = node;
    const isCopy = value.type === "MemberExpression" && value.object.type !== "Super";
    return isCopy && lastNameOf(value) === key ? reporting(value.object, "source", key) : { offset, key };
  }

  private literal(node: Node, members: (AnyNode | null)[], at: Context, visit: Visit): void {
    const firstSpread = members.findIndex((member) => member?.type === "SpreadElement");
    const parts = members.map((member, index) => {
      const part = member ? this.partOf(member, index) : { offset: node.start };
      const hasUnknownIndex = node.type === "ArrayExpression" && firstSpread >= 0 && index > firstSpread;
      return hasUnknownIndex ? { ...part, key: undefined } : part;
    });
    const inside = (): void => {
      for (const member of members) if (member) visit(member, { scope: at.scope }, "Expression");
    };
    this.probe("literal", node, at, inside, { parts });
  }

  /** An exception skips the probes that would have closed the open activations. */
  private tryStatement(node: ast.TryStatement, inside: () => void): void {
    for (const block of [node.handler?.body, node.finalizer]) {
      if (block) this.insertions.add(block.start + 1, `${PROBES}.current=retickOpen;`);
    }
    this.wrap(node, `{const retickOpen=${PROBES}.current;`, "}", inside);
  }

  private classField(node: ast.PropertyDefinition, at: Context, visit: Visit): void {
    const { value } = node;
    const key = keyOf(node);
    if (node.computed) visit(node.key, at, "Expression");
    if (!value) return;
    const inner = { scope: { name: at.nameHint, start: node.start }, nameHint: key };
    if (isFunctionOrClass(value) || this.coverage === "awaits") return visit(value, inner, "Expression");
    const inside = (): void => {
      this.insertions.add(value.start, `${PROBES}.touch(this),`);
      visit(value, inner, "Expression");
    };
    this.probe("field", value, inner, inside, { parts: [{ offset: node.start, key }] });
  }

  visitors(): RecursiveVisitors<Context> {
    const named = (at: Context, nameHint: string | undefined): Context => ({ ...at, nameHint });
    return {
      Expression: (node, at, visit) => {
        const operand = this.operands.get(node);
        if (!operand || this.coverage === "awaits") return visit(node, at);
        this.wrap(node, ` ${PROBES}.${operand}(`, "))", () => visit(node, at));
      },
      Function: (node, at, visit) => {
        base.Function!(node, { scope: { name: node.id?.name ?? at.nameHint, start: node.start } }, visit);
      },
      Class: (node, at, visit) => base.Class!(node, named(at, node.id?.name ?? at.nameHint), visit),
      MethodDefinition: (node, at, visit) => {
        const name = node.kind === "constructor" ? `new ${at.nameHint ?? "class"}` : keyOf(node);
        base.MethodDefinition!(node, named(at, name), visit);
      },
      Property: (node, at, visit) => base.Property!(node, named(at, keyOf(node)), visit),
      VariableDeclarator: (node, at, visit) => {
        base.VariableDeclarator!(node, named(at, lastNameOf(node.id)), visit);
      },
      PropertyDefinition: (node, at, visit) => this.classField(node, at, visit),
      AssignmentExpression: (node, at, visit) => {
        const inside = (): void => base.AssignmentExpression!(node, named(at, lastNameOf(node.left)), visit);
        this.write(node, node.left, at, inside);
      },
      UpdateExpression: (node, at, visit) => {
        this.write(node, node.argument, at, () => base.UpdateExpression!(node, at, visit));
      },
      UnaryExpression: (node, at, visit) => {
        const inside = (): void => base.UnaryExpression!(node, at, visit);
        return node.operator === "delete" ? this.write(node, node.argument, at, inside) : inside();
      },
      ChainExpression: (node, at, visit) => {
        this.chainEnds.add(node.expression);
        base.ChainExpression!(node, at, visit);
      },
      CallExpression: (node, at, visit) => this.call(node, at, visit),
      NewExpression: (node, at, visit) => this.call(node, at, visit),
      ObjectExpression: (node, at, visit) => this.literal(node, node.properties, at, visit),
      ArrayExpression: (node, at, visit) => this.literal(node, node.elements, at, visit),
      AwaitExpression: (node, at, visit) => {
        this.probe("await", node.argument, at, () => base.AwaitExpression!(node, at, visit));
      },
      TryStatement: (node, at, visit) => this.tryStatement(node, () => base.TryStatement!(node, at, visit)),
    };
  }
}

export function parseBundle(code: string): ast.FunctionExpression {
  return parseExpressionAt(code, 0, PARSE_OPTIONS) as ast.FunctionExpression;
}

/** What comes before this offset is the bundle's copy of sim-core. */
export function userCodeStart(code: string): number {
  return code.indexOf("retickHost.begin(");
}

/**
 * Puts probes around the writes, calls and literals of a bundle's code. The state is not proxied and every
 * expression is evaluated once and in its order, so the run stays the same.
 */
export function instrument(code: string, coverage: Coverage): { insertions: Insertions; sites: Site[] } {
  const instrumenter = new Instrumenter(coverage);
  const visitors = instrumenter.visitors();
  const outermost: Context = { scope: { name: undefined } };
  // sim-core's functions count as one step each, like built-ins.
  const userStart = userCodeStart(code);
  for (const statement of parseBundle(code).body.body) {
    if (statement.start > userStart) recursive(statement, outermost, visitors);
  }
  return { insertions: instrumenter.insertions, sites: instrumenter.sites };
}
