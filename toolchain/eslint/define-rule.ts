import type { TSESLint } from "@typescript-eslint/utils";
import { outsideUsesOf, type OutsideUse } from "./outside-names.ts";
import { runsOnlyIn, type Phase } from "./phases.ts";
import type { Node, Source } from "./syntax.ts";

export interface Checker<MessageId extends string> {
  readonly source: Source;
  /** Reports the node, unless it runs only where the rule does not apply. `name` fills the message. */
  readonly report: (node: Node, messageId: MessageId, name?: string) => void;
  /** Reports each use of a global or import whose name matches, or of a member of one. */
  readonly ban: (names: RegExp, messageId: MessageId, applies?: (use: OutsideUse) => boolean) => void;
}

interface RuleDefinition<MessageId extends string> {
  readonly description: string;
  readonly messages: Record<MessageId, string>;
  /** Besides `ctx.ambient`. */
  readonly exempt: readonly Phase[];
  check(checker: Checker<NoInfer<MessageId>>): TSESLint.RuleListener | void;
}

/** Phases whose arithmetic never reaches the state; a bot's output is recorded as input. */
export const READ_ONLY_PHASES: readonly Phase[] = ["draw", "bot", "invariants"];

export function defineRule<MessageId extends string>(
  rule: RuleDefinition<MessageId>,
): TSESLint.RuleModule<MessageId> {
  return {
    meta: { type: "problem", docs: { description: rule.description }, messages: rule.messages, schema: [] },
    create(context) {
      const source = context.sourceCode;
      const report: Checker<MessageId>["report"] = (node, messageId, name = "") => {
        if (runsOnlyIn(source, node, ["ambient", ...rule.exempt])) return;
        context.report({ node, messageId, data: { name } });
      };
      const ban: Checker<MessageId>["ban"] = (names, messageId, applies = () => true) => {
        const wholeName = new RegExp(`^(?:${names.source})(?:\\.|$)`);
        for (const use of outsideUsesOf(source)) {
          if (wholeName.test(use.name) && applies(use))
            report(use.node, messageId, use.name.replace(/[<>]/g, ""));
        }
      };
      return rule.check({ source, report, ban }) ?? {};
    },
  };
}
