import { defineRule } from "../define-rule.ts";
import { outsideNameOf, type OutsideUse } from "../outside-names.ts";
import { declaresPortable, isAmbientCall } from "../phases.ts";
import { callOn, isFunction, keyOf, memberOn, resolve, staticText } from "../syntax.ts";

const CLOCKS = /Date\.now|(<perf_hooks>\.)?performance\.now/;
const UNWRAPPED_CLOCKS =
  /(<perf_hooks>\.)?performance\.timeOrigin|(process|<process>)\.(hrtime|uptime|cpuUsage)|Temporal\.Now|<os>\.uptime/;
const RANDOM_BYTES =
  /(crypto|<crypto>)\.(webcrypto\.)?(getRandomValues|random(Bytes|Int|Fill|FillSync)|pseudoRandomBytes)/;
const RANDOM_HELPERS = /<(lodash(-es)?|underscore)(>\.|\/)(random|shuffle|sample|sampleSize)>?/;
const RANDOM_IDS =
  /(crypto|<crypto>)\.(webcrypto\.)?randomUUID|<uuid>\.v[1467]|<(nanoid|ulidx?|cuid|shortid|@paralleldrive\/cuid2)(\/[\w-]+)?>/;

/** `new Date(0)` and `Date.UTC(…)` only calculate. */
function readsDate({ node, name }: OutsideUse): boolean {
  const call = name === "Date" ? callOn(node) : undefined;
  return call !== undefined && (call.type === "CallExpression" || call.arguments.length === 0);
}

/** `Math.random().toString(36)` */
function spellsId({ node }: OutsideUse): boolean {
  const call = callOn(node);
  const member = call && memberOn(call);
  return member !== undefined && keyOf(member) === "toString";
}

export const noClock = defineRule({
  description: "Forbid reading a clock",
  messages: {
    clock:
      "{{name}} reads a clock. Count time with ctx.tick, or pass it in through ctx.input or ctx.ambient.",
  },
  exempt: ["draw"],
  check({ source, ban }) {
    ban(UNWRAPPED_CLOCKS, "clock");
    if (declaresPortable(source)) return;
    ban(CLOCKS, "clock");
    ban(/Date/, "clock", readsDate);
  },
});

export const noUnseededRandom = defineRule({
  description: "Forbid randomness that does not come from the run's seed",
  messages: {
    random: "{{name}} ignores the run's seed. Draw from ctx.random, or from a seeded Random in the state.",
  },
  exempt: ["draw"],
  check({ source, ban }) {
    ban(RANDOM_BYTES, "random");
    if (declaresPortable(source)) return;
    ban(/Math\.random/, "random", (use) => !spellsId(use));
    ban(RANDOM_HELPERS, "random");
  },
});

export const noRandomId = defineRule({
  description: "Forbid ids that differ from run to run",
  messages: {
    id: "{{name}} gives each peer a different id. Use an IdGenerator or a counter, kept in the state.",
  },
  exempt: ["draw"],
  check({ source, ban }) {
    ban(RANDOM_IDS, "id");
    if (!declaresPortable(source)) ban(/Math\.random/, "id", spellsId);
  },
});

export const ambientReason = defineRule({
  description: "Require a reason for each deliberate outside read",
  messages: { empty: 'Give a reason for this ambient read: ctx.ambient("the reason", () => …).' },
  exempt: [],
  check: ({ source, report }) => ({
    CallExpression(node) {
      if (!isAmbientCall(node) || node.arguments.length === 0) return;
      const reason = resolve(source, node.arguments[0]);
      const isNothing =
        reason.type === "Literal" ? reason.value === null : outsideNameOf(source, reason) === "undefined";
      if (isFunction(reason) || isNothing || staticText(reason)?.trim() === "") report(node, "empty");
    },
  }),
});
