// The probes of assignments, declarations and patterns. A member gets one probe just before it is written, which
// sees the old value, and one afterwards. A pattern runs as it is, and each of its targets is reported afterwards.
import type * as ast from "acorn";
import type { AnyNode } from "acorn";
import { isFunctionOrClass, isInOptionalChain, lastNameOf } from "../syntax.ts";
import type { ExpressionProbes } from "./expressions.ts";
import { type Context, literalOperand, NO_OPERAND, type ProbeWriter, TRACER } from "./probe-writer.ts";
import type { Operand, PatternStep, Site, SiteDetails, Subject } from "./sites.ts";

/** A plain assignment is also reported while no trace is recorded, to whoever watches for writes. */
const FRAME_OR_WATCHER = `(retickF??${TRACER}.watcher)`;

type WriteDetails = Pick<SiteDetails["write"], "pattern" | "operator" | "isCounter" | "initializer">;
/** What feeds a target that gets its default. */
type Fallback = Operand & Pick<WriteDetails, "initializer">;

export class WriteProbes {
  /** Set while the head of a `for` loop is visited. */
  isInLoopHead = false;
  private readonly writer: ProbeWriter;
  private readonly expressions: ExpressionProbes;
  private readonly privateCode: ReadonlySet<string>;

  constructor(writer: ProbeWriter, expressions: ExpressionProbes, privateCode: ReadonlySet<string>) {
    this.writer = writer;
    this.expressions = expressions;
    this.privateCode = privateCode;
  }

  assignment(node: ast.AssignmentExpression | ast.UpdateExpression, at: Context): Operand {
    const { writer, expressions } = this;
    const isUpdate = node.type === "UpdateExpression";
    const left = isUpdate ? node.argument : node.left;
    const operator = isUpdate && node.prefix ? `${node.operator[0]}=` : node.operator;
    const right = (): Operand =>
      isUpdate ? NO_OPERAND : expressions.visit(node.right, at, lastNameOf(left));
    if (left.type === "MemberExpression") {
      const target = this.target(left, at, operator);
      const sources = [...(target?.isRead ? [target.slot] : []), ...right().sources];
      if (!target) return { sources };
      target.write = writer.wrap(node, writer.site("write", node, at, sources, { target, operator }));
      return { sources: [target.write.slot] };
    }
    if (left.type !== "Identifier") {
      const subject = expressions.held((node as ast.AssignmentExpression).right, at);
      writer.after(node, at.fn, [...this.pattern(left, subject, at), "0"].join());
      return { sources: subject.sources };
    }
    const found = writer.variable(left);
    const sources = [...right().sources];
    if (!found) return { sources };
    const { variable, scope } = found;
    if (operator !== "=" && variable.slot !== undefined) sources.unshift(variable.slot);
    else if (operator !== "=") {
      const read = writer.site("read", left, at, [], { variable });
      writer.before(node, writer.probe(read, left.name + scope));
      sources.unshift(read.slot);
    }
    const site = writer.site("write", node, at, sources, {
      variable,
      operator,
      isCounter: this.isInLoopHead,
    });
    writer.after(
      node,
      at.fn,
      writer.probe(site, left.name + scope, scope && operator === "=" ? FRAME_OR_WATCHER : undefined),
    );
    return { sources: [site.slot] };
  }

  deletion(node: ast.UnaryExpression, at: Context): Operand {
    const member = node.argument.type === "ChainExpression" ? node.argument.expression : node.argument;
    if (member.type !== "MemberExpression" || isInOptionalChain(member.object))
      return this.expressions.unwrapped(member, at);
    const target = this.target(member, at, "delete");
    if (target)
      this.writer.wrap(node, this.writer.site("write", node, at, [], { target, operator: "delete" }));
    return NO_OPERAND;
  }

  declarator(node: ast.VariableDeclarator, isVar: boolean, at: Context): void {
    const { id, init } = node;
    if (!init && isVar) return;
    let probes: string[];
    if (id.type === "Identifier") {
      const { sources } = init ? this.expressions.visit(init, at, id.name) : NO_OPERAND;
      probes = this.variable(id, node, sources, at, { isCounter: this.isInLoopHead });
    } else probes = this.pattern(id, this.expressions.held(init!, at), at);
    // An empty pattern is a declarator that declares nothing.
    if (probes.length > 0) this.writer.close(node.end, `,{}=(${probes.join()},0)`);
  }

  /** Gives the probes that must follow a pattern. Those of parameters run in the body. */
  pattern(
    node: AnyNode,
    subject: Subject,
    at: Context,
    steps: readonly PatternStep[] = [],
    fallback: Fallback = NO_OPERAND,
  ): string[] {
    const { writer, expressions } = this;
    const isParameter = typeof subject === "object" && !("sources" in subject);
    const inner = (child: AnyNode, step: PatternStep): string[] =>
      this.pattern(child, subject, at, [...steps, step], fallback);
    switch (node.type) {
      case "Identifier":
        return this.variable(node, node, fallback.sources, at, {
          pattern: { subject, steps },
          initializer: fallback.initializer,
        });
      case "MemberExpression": {
        const target = this.target(node, at, "=");
        if (!target) return [];
        target.write = writer.site("write", node, at, fallback.sources, {
          target,
          pattern: { subject, steps },
        });
        return [writer.probe(target.write, "")];
      }
      case "AssignmentPattern": {
        const given = isParameter
          ? this.parameterDefault(node, at)
          : expressions.visit(node.right, at, lastNameOf(node.left));
        return this.pattern(node.left, subject, at, steps, given);
      }
      case "ArrayPattern":
        return node.elements.flatMap((element, position) => {
          if (element?.type === "RestElement") return inner(element.argument, { restFrom: position });
          return element ? inner(element, { position }) : [];
        });
      case "ObjectPattern":
        return node.properties.flatMap((property) => {
          if (property.type === "RestElement") return inner(property.argument, "rest");
          const { key, computed, value } = property;
          if (computed) return inner(value, isParameter ? NO_OPERAND : expressions.held(key, at));
          return inner(
            value,
            literalOperand(key.type === "Identifier" ? key.name : (key as ast.Literal).value),
          );
        });
      default:
        return [];
    }
  }

  /** It runs before its function has a frame, so it gets one of its own. */
  private parameterDefault({ left, right }: ast.AssignmentPattern, outer: Context): Fallback {
    const { writer, expressions } = this;
    if (right.type === "Literal") return NO_OPERAND;
    const at = { ...writer.enter(right, outer.fn.name, "initializer"), holdsThis: false };
    // A probe around a function or a class would take away its name.
    if (isFunctionOrClass(right)) return expressions.visit(right, at, lastNameOf(left));
    writer.wrap(right, writer.site("default", right, at, expressions.visit(right, at).sources, {}));
    writer.before(right, `${TRACER}.recording?.enter(${at.fn.id})`);
    return { sources: writer.slotsNamedIn(right, outer.fn), initializer: at.fn };
  }

  private variable(
    id: ast.Identifier,
    node: AnyNode,
    sources: readonly number[],
    at: Context,
    details: WriteDetails,
  ): string[] {
    const found = this.writer.variable(id);
    if (!found) return [];
    const site = this.writer.site("write", node, at, sources, { variable: found.variable, ...details });
    return [this.writer.probe(site, id.name + found.scope)];
  }

  private target(node: ast.MemberExpression, at: Context, operator: string): Site<"target"> | undefined {
    const { writer } = this;
    const { object, property, computed } = node;
    const member = this.expressions.member(node, { resultSlot: -1, at });
    if (object.type === "Super") return undefined;
    const isField = property.type === "PrivateIdentifier" && !this.privateCode.has(property.name);
    const oldValue = isField ? `,${writer.temporaryIn(at.fn)}.#${property.name}` : "";
    const site = writer.site("target", node, at, [], {
      member,
      isRead: operator !== "=" && operator !== "delete",
    });
    return writer.wrap(
      computed ? property : object,
      site,
      oldValue,
      operator === "=" ? FRAME_OR_WATCHER : undefined,
    );
  }
}
