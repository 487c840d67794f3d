import { defineRule } from "../define-rule.ts";
import { holdsGenerator, isMutatedAt } from "../mutations.ts";
import { isGlobalObject } from "../outside-names.ts";
import { phasesOf, runsOnlyIn, type Phase } from "../phases.ts";
import { descendants, isReassigned, scopesOf } from "../syntax.ts";
import type { Node, Source, Variable } from "../syntax.ts";

/** These run once for each module instance, before any state exists. */
const PREPARATION: readonly Phase[] = ["module", "setup", "ambient"];

function changesOf(source: Source, variable: Variable): Node[] {
  const isGenerator = holdsGenerator(source, variable);
  return variable.references
    .filter(({ identifier, init }) => !init && identifier.parent.type !== "TSTypeQuery")
    .filter((reference) => reference.isWrite() || isGenerator || isMutatedAt(source, reference.identifier))
    .map(({ identifier }) => identifier);
}

/** Also the variables of a function that the module calls, which a closure keeps alive. */
function outlivesTicks(source: Source, variable: Variable): boolean {
  const [definition] = variable.defs;
  if (!definition || definition.type === "Parameter") return false;
  return runsOnlyIn(source, definition.name as Node, ["module"]);
}

function isSavedAndLoaded(source: Source, variable: Variable): boolean {
  const phases = variable.references.flatMap(({ identifier }) => phasesOf(source, identifier));
  return phases.includes("save") && phases.includes("load");
}

function isNeedlesslyMutable(variable: Variable): boolean {
  const [definition] = variable.defs;
  if (definition.type !== "Variable" || definition.parent.kind === "const" || definition.parent.declare)
    return false;
  return (
    ["Program", "ExportNamedDeclaration"].includes(definition.parent.parent.type) && !isReassigned(variable)
  );
}

/** `this` in a static method, block or field. */
function isClassItself(source: Source, node: Node): boolean {
  if (node.type !== "ThisExpression") return false;
  let scope = source.getScope(node).variableScope;
  while (scope.type === "function" && scope.block.type === "ArrowFunctionExpression")
    scope = scope.upper!.variableScope;
  const block = scope.block as Node;
  return block.type === "StaticBlock" || (block.parent as { static?: boolean } | null)?.static === true;
}

export const noModuleState = defineRule({
  description: "Forbid state that lives in a module, where no snapshot or hash can see it",
  messages: {
    changed:
      "`{{name}}` is a module variable that changes during a run, so it is stale after a restore or in a second run. Move it into the state, or include it in save and load.",
    mutable: "`{{name}}` is a mutable variable of the module. Make it const, or move it into the state.",
    foreign: "This changes `{{name}}`, which is not part of a snapshot. Keep the value in the state.",
  },
  exempt: [],
  check({ source, report }) {
    const duringRun = (node: Node): boolean => !runsOnlyIn(source, node, PREPARATION);
    const reportForeign = (node: Node): void => {
      if (!runsOnlyIn(source, node, [...PREPARATION, "draw", "load"]))
        report(node, "foreign", source.getText(node));
    };
    const variables = scopesOf(source).flatMap((scope) => scope.variables);
    const reported = new Set<Node>();
    for (const variable of variables.filter((candidate) => outlivesTicks(source, candidate))) {
      const [name] = variable.identifiers;
      if (isSavedAndLoaded(source, variable) || reported.has(name)) continue;
      const changes = changesOf(source, variable).filter(duringRun);
      if (variable.defs[0].type === "ImportBinding") changes.forEach(reportForeign);
      else if (changes.length > 0) report(name, "changed", variable.name);
      else if (isNeedlesslyMutable(variable)) report(name, "mutable", variable.name);
      // A class is declared twice: for the module, and for its own body.
      if (changes.length > 0) reported.add(name);
    }
    for (const node of descendants(source, source.ast)) {
      if ((isClassItself(source, node) || isGlobalObject(source, node)) && isMutatedAt(source, node))
        reportForeign(node);
    }
  },
});
