// In Safari's engine, the frames of code from `eval` have no positions. There, an analysis that needs call sites runs
// scripts in which each call notes its own offset on a stack, from which the text of a usual stack is made.
import { ancestor } from "acorn-walk";
import type { AnyNode, CallExpression, NewExpression } from "acorn";
import { Insertions } from "./insertions.ts";
import { isInOptionalChain, parseBundle, userCodeStart } from "./syntax.ts";

const MAX_FRAMES = 48;

interface CallSite {
  /** As an engine would print it. */
  frame: string;
  start: number;
  end: number;
  /** The function that it stands in. */
  owner: AnyNode | undefined;
}

export class CallSites {
  private readonly sites: CallSite[] = [];
  private readonly running: number[] = [];

  enter(site: number): number {
    return this.running.push(site) - 1;
  }

  /** An exception skips this, so the next call to end closes all that were left open. */
  leave<Value>(depth: number, value: Value): Value {
    if (depth < this.running.length) this.running.length = depth;
    return value;
  }

  stack(): string {
    const sites = this.running.slice(-MAX_FRAMES).map((index) => this.sites[index]);
    // In `f(g())`, f is noted before g although it has not been called yet.
    const isWaiting = (site: CallSite, inner?: CallSite): boolean =>
      inner !== undefined &&
      inner !== site &&
      inner.owner === site.owner &&
      inner.start >= site.start &&
      inner.end <= site.end;
    return sites
      .filter((site, index) => !isWaiting(site, sites[index + 1]))
      .map(({ frame }) => frame)
      .reverse()
      .join("\n");
  }

  /** Gives a function that takes this object and evaluates the script, which is one expression. */
  rewrite(code: string, url: string): string {
    const insertions = new Insertions();
    const userStart = userCodeStart(code);
    const note = (node: CallExpression | NewExpression, _: unknown, ancestors: AnyNode[]): void => {
      const { start, end, callee } = node;
      const parent = ancestors.at(-2)!;
      const isProbe = code.startsWith("retick", start) && !code.startsWith("retickPower", start);
      const isConstructed =
        parent.type === "NewExpression" && parent.start < start && parent.callee.end >= end;
      const isInChain = isInOptionalChain(node) && parent.type !== "ChainExpression";
      if (start <= userStart || isProbe || isConstructed || isInChain) return;
      const { line, column } = (
        callee.type === "MemberExpression" && node.type === "CallExpression" ? callee.property : node
      ).loc!.start;
      const owner = ancestors.findLast(({ type }) => type.includes("Function"));
      const index = this.sites.push({ frame: `@${url}:${line}:${column + 1}`, start, end, owner }) - 1;
      insertions.wrap(node, ` retickCalls.leave(retickCalls.enter(${index}),`, ")");
    };
    ancestor(parseBundle(code, { locations: true }), { CallExpression: note, NewExpression: note });
    return `((retickCalls)=>${insertions.applyTo(code)}\n)`;
  }
}
