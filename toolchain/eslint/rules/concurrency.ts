import type { TSESTree } from "@typescript-eslint/utils";
import { defineRule } from "../define-rule.ts";
import { outsideNameOf } from "../outside-names.ts";
import { enclosingFunction, keyOf, methodNameOf, type Node } from "../syntax.ts";

const TIMERS =
  /set(Timeout|Interval|Immediate)|queueMicrotask|request(AnimationFrame|IdleCallback)|(process|<process>)\.nextTick|scheduler\.(postTask|yield|wait)|<timers(\/promises)?>/;
const THREADS =
  /(Shared)?Worker|SharedArrayBuffer|Atomics|(Message|Broadcast)Channel|navigator\.(hardwareConcurrency|serviceWorker)|<(worker_threads|child_process|cluster)>/;

export const noAsync = defineRule({
  description: "Forbid work that ends at a time which the run does not control",
  messages: {
    async:
      "{{name}} does not finish at a predictable tick. Wait in setup, or in the game loop, and pass the result in as ctx.input.",
    timer:
      "{{name}} does not fire at a predictable tick. Keep a deadline in the state and compare it with ctx.tick.",
  },
  exempt: ["setup", "async init"],
  check({ report, ban }) {
    ban(/Promise|fetch|XMLHttpRequest|WebSocket|Array\.fromAsync/, "async");
    ban(TIMERS, "timer");
    return {
      ":function[async=true]": (node: Node) => report(node, "async", "An async function"),
      "AwaitExpression, ForOfStatement[await=true]"(node: Node) {
        if (!enclosingFunction(node)) report(node, "async", "await");
      },
      ImportExpression: (node) => report(node, "async", "import()"),
      CallExpression(node) {
        if (methodNameOf(node) === "then") report(node.callee, "async", "A promise");
      },
    };
  },
});

export const noThreads = defineRule({
  description: "Forbid workers and shared memory",
  messages: {
    thread:
      "{{name}} makes the run depend on another thread's timing. Do the work in step, or pass its result in as ctx.input.",
  },
  exempt: [],
  check({ source, report, ban }) {
    ban(THREADS, "thread");
    return {
      "NewExpression > ObjectExpression > Property[value.value=true]"(option: TSESTree.Property) {
        const { callee } = option.parent.parent as TSESTree.NewExpression;
        const isShared = keyOf(option) === "shared" && outsideNameOf(source, callee) === "WebAssembly.Memory";
        if (isShared) report(option, "thread", "Shared memory");
      },
    };
  },
});
