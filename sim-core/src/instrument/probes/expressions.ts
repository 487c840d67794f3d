// The probes of expressions. Reads of members and of captured variables, calls, literals and branches become events.
// Arithmetic and reads of local variables need no probe: the syntax says which events feed them.
import type * as ast from "acorn";
import type { AnyNode } from "acorn";
import { isFunctionOrClass, isInOptionalChain, keyOf, lastNameOf } from "../syntax.ts";
import {
  type Context,
  inBranch,
  literalOperand,
  NO_OPERAND,
  operandOf,
  type ProbeWriter,
  type Span,
  TRACER,
} from "./probe-writer.ts";
import { ENTRY_SLOT, type Member, type Operand, type Site, type SiteDetails } from "./sites.ts";
import { WriteProbes } from "./writes.ts";

/** A longer literal is a table of data, and counts as one write. */
const MAX_PARTS = 512;

/** What the probes of expressions need of the rest of the pass. */
export interface Surroundings {
  definition(node: AnyNode, at: Context, name: string | undefined): void;
  /** The offset of the first `?.` after this one. */
  optionalAfter(offset: number): number;
  /** The private names that are methods or accessors somewhere, so that reading one may run code. */
  privateCode: ReadonlySet<string>;
}

/** An optional chain is cut at each `?.`, since a probe around a part of it would end its short circuit early. */
interface Chain {
  resultSlot: number;
  /** Where the part after the latest cut starts, and the branch that it stands in. */
  start?: number;
  at: Context;
}

const sourcesOf = (operands: readonly Operand[]): Operand => ({
  sources: [...new Set(operands.flatMap(({ sources }) => sources))],
});

function hasOptionalCall(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return hasOptionalCall(node.object);
  return node.type === "CallExpression" && (node.optional || hasOptionalCall(node.callee));
}

export class ExpressionProbes {
  readonly writes: WriteProbes;
  private readonly writer: ProbeWriter;
  private readonly around: Surroundings;

  constructor(writer: ProbeWriter, around: Surroundings) {
    this.writer = writer;
    this.around = around;
    this.writes = new WriteProbes(writer, this, around.privateCode);
  }

  held(node: AnyNode, at: Context): Operand {
    return this.writer.hold(node, this.visit(node, at), at);
  }

  branch(node: AnyNode, at: Context, details: SiteDetails["branch"]): Site<"branch"> {
    const { writer } = this;
    return writer.wrap(node, writer.site("branch", node, at, this.visit(node, at).sources, details));
  }

  /** `name` is the one that an anonymous function takes here. */
  visit(node: AnyNode, at: Context, name?: string): Operand {
    const all = (nodes: readonly AnyNode[]): Operand => sourcesOf(nodes.map((each) => this.visit(each, at)));
    switch (node.type) {
      case "Literal":
        return node.regex ? NO_OPERAND : literalOperand(node.value);
      case "Identifier":
        return this.identifier(node, at);
      case "ThisExpression":
        return { sources: [ENTRY_SLOT], slot: at.holdsThis ? ENTRY_SLOT : undefined };
      case "MemberExpression":
      case "CallExpression":
      case "NewExpression":
        return this.link(node, { resultSlot: -1, at });
      case "ChainExpression":
        return this.chain(node, at);
      case "AssignmentExpression":
      case "UpdateExpression":
        return this.writes.assignment(node, at);
      case "UnaryExpression":
        return node.operator === "delete" ? this.writes.deletion(node, at) : all([node.argument]);
      case "BinaryExpression":
        return this.binary(node, at);
      case "LogicalExpression": {
        const resultSlot = at.fn.slotCount++;
        const left = this.branch(node.left, at, {
          test: node.operator === "??" ? "nullish" : "truth",
          resultSlot,
        });
        return this.arm(node.right, inBranch(at, left), resultSlot);
      }
      case "ConditionalExpression": {
        const inside = inBranch(at, this.branch(node.test, at, { test: "truth" }));
        return this.arm(node.alternate, inside, this.arm(node.consequent, inside, at.fn.slotCount++).slot!);
      }
      case "SequenceExpression":
        return { sources: node.expressions.map((each) => this.visit(each, at)).at(-1)!.sources };
      case "TemplateLiteral":
        return all(node.expressions);
      case "TaggedTemplateExpression":
        return sourcesOf([this.unwrapped(node.tag, at), all(node.quasi.expressions)]);
      case "ObjectExpression":
        return this.literal(node, node.properties, at);
      case "ArrayExpression":
        return this.literal(node, node.elements, at);
      case "YieldExpression":
      case "AwaitExpression":
        return this.suspension(node, at);
      case "ImportExpression":
        return all([node.source]);
      default:
        if (isFunctionOrClass(node)) this.around.definition(node, at, name);
        return NO_OPERAND;
    }
  }

  /** The object and the key of a member, both held. `super` and a private name are not values. */
  member(node: ast.MemberExpression, chain: Chain): Member {
    const { writer } = this;
    const { object: base, property } = node;
    let object = NO_OPERAND;
    if (base.type !== "Super") {
      const operand = isInOptionalChain(base)
        ? this.link(base as ast.MemberExpression, chain)
        : this.visit(base, chain.at);
      object = writer.hold(base, operand, chain.at);
    }
    if (node.optional && chain.resultSlot >= 0) this.cut(node, object, chain);
    if (node.computed) return { object, key: this.held(property, chain.at) };
    const { name } = property as ast.Identifier;
    return { object, key: literalOperand(property.type === "PrivateIdentifier" ? `#${name}` : name) };
  }

  /** Puts probes inside an expression whose own links must stay as they are. */
  unwrapped(node: AnyNode, at: Context): Operand {
    if (node.type === "ChainExpression") return this.unwrapped(node.expression, at);
    if (node.type === "MemberExpression")
      return sourcesOf([
        this.unwrapped(node.object, at),
        node.computed ? this.visit(node.property, at) : NO_OPERAND,
      ]);
    if (node.type !== "CallExpression" || !isInOptionalChain(node)) return this.visit(node, at);
    const args = node.arguments.map((each) =>
      this.visit(each.type === "SpreadElement" ? each.argument : each, at),
    );
    return sourcesOf([this.unwrapped(node.callee, at), ...args]);
  }

  private identifier(node: ast.Identifier, at: Context): Operand {
    const { writer } = this;
    const found = writer.variable(node);
    if (!found)
      return node.name === "undefined" && !writer.isDeclared(node) ? literalOperand(undefined) : NO_OPERAND;
    const { variable, scope } = found;
    if (variable.slot !== undefined)
      return { sources: [variable.slot], slot: at.isResumable ? undefined : variable.slot };
    return operandOf(writer.wrap(node, writer.site("read", node, at, [], { variable }), scope));
  }

  private binary(node: ast.BinaryExpression, at: Context): Operand {
    const { writer } = this;
    const { left, right, operator } = node;
    if (operator === "in" && left.type !== "PrivateIdentifier") {
      const member = { key: this.held(left, at), object: this.held(right, at) };
      return {
        sources: [writer.wrap(node, writer.site("read", node, at, [], { member, isTest: true })).slot],
      };
    }
    const both = sourcesOf([this.visit(left, at), this.visit(right, at)]);
    if (operator !== "**") return both;
    return operandOf(writer.wrap(node, writer.site("value", node, at, both.sources, { isPower: true })));
  }

  /** The arms of a branch share one slot, so it holds the one that ran. */
  private arm(
    node: AnyNode,
    at: Context,
    slot: number,
    operand = this.visit(node, at),
    span: Span = node,
  ): Operand {
    return operandOf(this.writer.wrap(span, this.writer.site("value", node, at, operand.sources, { slot })));
  }

  private chain(node: ast.ChainExpression, at: Context): Operand {
    const { expression } = node;
    // A call that may be skipped needs its `this`, so the chain cannot be cut there.
    if (hasOptionalCall(expression.type === "CallExpression" ? expression.callee : expression))
      return this.unwrapped(expression, at);
    const chain: Chain = { resultSlot: at.fn.slotCount++, at };
    const operand = this.link(expression, chain);
    if (chain.start === undefined) return operand;
    const result = this.arm(node, chain.at, chain.resultSlot, operand, { start: chain.start, end: node.end });
    this.writer.open(node.start, "(");
    this.writer.close(node.end, ")");
    return result;
  }

  /** `a?.b` becomes `(t = a) == null ? void 0 : t?.b`, whose second half can take probes. */
  private cut(node: ast.MemberExpression, { sources }: Operand, chain: Chain): void {
    const { writer } = this;
    const end = this.around.optionalAfter(node.object.end);
    const { resultSlot, at } = chain;
    const site = writer.site("branch", node.object, at, sources, { test: "nullish", resultSlot });
    writer.wrap({ start: chain.start ?? node.start, end }, site);
    writer.close(end, "==null?void 0:");
    writer.open(end, writer.temporaryIn(at.fn));
    chain.start = end;
    chain.at = inBranch(at, site);
  }

  private link(node: ast.MemberExpression | ast.CallExpression | ast.NewExpression, chain: Chain): Operand {
    if (node.type !== "MemberExpression") return this.call(node, chain);
    const member = this.member(node, chain);
    const site = this.writer.site("read", node, chain.at, [], { member, offset: node.property.start });
    return operandOf(this.writer.wrap({ start: chain.start ?? node.start, end: node.end }, site));
  }

  private call(node: ast.CallExpression | ast.NewExpression, chain: Chain): Operand {
    const { writer } = this;
    const { callee } = node;
    const isNew = node.type === "NewExpression";
    const details: SiteDetails["call"] = { args: [], isNew, name: lastNameOf(callee) };
    const isMethod = callee.type === "MemberExpression" && !isNew;
    if (isMethod) details.member = this.member(callee, chain);
    else if (callee.type === "ChainExpression" || (callee.type === "Identifier" && callee.name === "eval"))
      details.callee = this.unwrapped(callee, chain.at);
    else if (callee.type === "CallExpression" && isInOptionalChain(callee))
      details.callee = this.call(callee, chain);
    else if (callee.type !== "Super") details.callee = this.held(callee, chain.at);
    const { at } = chain;
    const values = node.arguments.map((each) => (each.type === "SpreadElement" ? each.argument : each));
    details.args = values.map((value, index) => {
      const operand = isFunctionOrClass(value) ? this.visit(value, at) : this.held(value, at);
      return value === node.arguments[index] ? operand : { ...operand, isSpread: true };
    });
    const offset = isMethod ? callee.property.start : node.start;
    const call = writer.site("call", node, at, [], { ...details, offset });
    const whole = { start: chain.start ?? node.start, end: node.end };
    // The call begins after the last thing that is evaluated for it.
    const calleeEnd = isMethod ? (callee.computed ? callee.property : callee.object) : callee;
    const last = values.at(-1) ?? calleeEnd;
    const begin = writer.probe(call, "");
    if (last !== calleeEnd) writer.after(last, at.fn, begin);
    else if (
      last.type === "Super" ||
      last.type === "ChainExpression" ||
      lastNameOf(last) === "eval" ||
      (isMethod && callee.optional)
    )
      writer.before(whole, begin);
    else writer.after(isInOptionalChain(last) ? { start: whole.start, end: last.end } : last, at.fn, begin);
    return operandOf(writer.wrap(whole, writer.site("result", node, at, [], { call, offset })));
  }

  private literal(node: AnyNode, members: readonly (AnyNode | null)[], at: Context): Operand {
    const { writer } = this;
    const parts = members.map((member) => this.part(member ?? { ...node, type: "EmptyStatement" }, at));
    const isTable = parts.length > MAX_PARTS;
    const sources = isTable ? sourcesOf(parts).sources : [];
    const sites = isTable
      ? []
      : parts.map(({ span, sources, details }) => writer.site("part", span, at, sources, details));
    return operandOf(writer.wrap(node, writer.site("literal", node, at, sources, { parts: sites })));
  }

  private part(span: AnyNode, at: Context): Operand & { span: Span; details: SiteDetails["part"] } {
    if (span.type === "SpreadElement") {
      const subject = this.held(span.argument, at);
      return { span, sources: subject.sources, details: { isSpread: true, subject } };
    }
    if (span.type !== "Property")
      return { span, sources: this.visit(span, at).sources, details: { isSpread: false } };
    const name = keyOf(span);
    const key = name === undefined ? this.held(span.key, at) : literalOperand(name);
    // With a colon, this key would set the prototype.
    const { sources } =
      span.shorthand && name === "__proto__" ? NO_OPERAND : this.visit(span.value, at, name);
    if (span.shorthand && name !== "__proto__") this.writer.open(span.start, `${name}:`);
    return { span, sources, details: { isSpread: false, key } };
  }

  private suspension(node: ast.YieldExpression | ast.AwaitExpression, at: Context): Operand {
    const { writer } = this;
    const { argument } = node;
    const { sources } = argument ? this.visit(argument, at) : NO_OPERAND;
    const site = writer.site("return", node, at, sources, { how: "yield" });
    if (argument) writer.wrap(argument, site);
    else writer.before(node, writer.probe(site, ""));
    writer.after(node, at.fn, `retickF=${TRACER}.recording?.resume(${at.fn.id},retickF)`);
    return { sources: node.type === "AwaitExpression" ? sources : [ENTRY_SLOT] };
  }
}
