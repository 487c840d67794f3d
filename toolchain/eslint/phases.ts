import type { TSESTree } from "@typescript-eslint/utils";
import { coreNameOf } from "./outside-names.ts";
import {
  callOn,
  descendants,
  enclosingFunction,
  isExported,
  isFunction,
  keyOf,
  methodNameOf,
  oncePerFile,
  readsOf,
  resolve,
  staticText,
  unwrap,
  withWrappers,
  type FunctionNode,
  type Node,
  type Source,
  type Variable,
} from "./syntax.ts";

const HOOKS = [
  "setup",
  "init",
  "step",
  "bot",
  "draw",
  "invariants",
  "save",
  "load",
  "inspect",
  "dispose",
] as const;

/** When code runs: in a hook, while its `module` loads, or inside `ctx.ambient`. */
export type Phase = (typeof HOOKS)[number] | "async init" | "module" | "ambient";

/** A parameter of one of these types tells the phase of a function whose callers are in other files. */
const PHASE_BY_PARAMETER_TYPE = new Map<string | undefined, Phase>([
  ["Scene", "draw"],
  ["RenderContext", "draw"],
  ["SetupContext", "setup"],
  ["InitContext", "init"],
  ["BotContext", "bot"],
]);

const CALLS_BACK_AT_ONCE =
  /^(forEach|map|flatMap|filter|reduce(Right)?|find\w*|some|every|from|sort|toSorted|then|catch)$/;

/** The object literals that define a simulation. */
const definitionsOf = oncePerFile((source): TSESTree.ObjectExpression[] =>
  [...descendants(source, source.ast)].flatMap((node) => {
    const isDefinition =
      node.type === "CallExpression" && coreNameOf(source, node.callee) === "defineSimulation";
    const object = isDefinition && node.arguments[0] ? resolve(source, node.arguments[0]) : node;
    if (object.type !== "ObjectExpression") return [];
    const keys = object.properties.map(keyOf);
    return isDefinition || ["name", "init", "step"].every((key) => keys.includes(key)) ? [object] : [];
  }),
);

export function declaresPortable(source: Source): boolean {
  const policies = definitionsOf(source).map(({ properties }) => {
    const policy = properties.find((property) => keyOf(property) === "ambient");
    return policy?.type === "Property" ? staticText(resolve(source, policy.value)) : undefined;
  });
  return policies.length > 0 && policies.every((policy) => policy === "portable");
}

export function isAmbientCall(node: Node | undefined): node is TSESTree.CallExpression {
  if (node?.type !== "CallExpression") return false;
  const callee = unwrap(node.callee);
  return (callee.type === "Identifier" ? callee.name : keyOf(callee)) === "ambient";
}

/** `ctx.ambient(reason, Date.now())` reads the clock before the call, so that argument is no reader. */
function isAmbientReader(node: Node): boolean {
  const isFunctionValue = isFunction(node) || node.type === "Identifier" || node.type === "MemberExpression";
  return isFunctionValue && isAmbientCall(node.parent) && node.parent.arguments.at(-1) === node;
}

function hookOf(source: Source, node: Node): Phase | undefined {
  if (node.type !== "Property" || !definitionsOf(source).some((object) => object === node.parent))
    return undefined;
  const value = resolve(source, node.value);
  if (keyOf(node) === "init" && isFunction(value) && value.async) return "async init";
  // Both kinds of drawing code may do what a step may not.
  if (keyOf(node) === "render") return "draw";
  return HOOKS.find((hook) => hook === keyOf(node));
}

function phaseBySignature(source: Source, fn: FunctionNode, name = ""): Phase | undefined {
  for (const parameter of fn.params) {
    const type = "typeAnnotation" in parameter ? parameter.typeAnnotation?.typeAnnotation : undefined;
    const phase =
      type?.type === "TSTypeReference" && PHASE_BY_PARAMETER_TYPE.get(coreNameOf(source, type.typeName));
    if (phase) return phase;
    if (name.startsWith("draw") && parameter.type === "Identifier" && parameter.name === "scene")
      return "draw";
  }
  return undefined;
}

function variableHolding(source: Source, fn: FunctionNode): Variable | undefined {
  if (fn.type === "FunctionDeclaration") return fn.id ? source.getDeclaredVariables(fn)[0] : undefined;
  const { parent } = withWrappers(fn);
  return parent?.type === "VariableDeclarator" ? source.getDeclaredVariables(parent)[0] : undefined;
}

function runsAtOnce(node: Node): boolean {
  const { parent } = withWrappers(node);
  const isCallback = parent?.type === "CallExpression" && CALLS_BACK_AT_ONCE.test(methodNameOf(parent) ?? "");
  return isCallback || callOn(node) !== undefined;
}

function phasesOfFunction(source: Source, fn: FunctionNode, seen: Set<Node>): Phase[] {
  if (seen.has(fn)) return [];
  seen.add(fn);
  const variable = variableHolding(source, fn);
  const declared = phaseBySignature(source, fn, variable?.name);
  // A function that the module hands on may be called by anyone, and so by a step.
  const escaping = (phases: Phase[]): Phase[] =>
    phases.map((phase) => (phase === "module" ? (declared ?? "step") : phase));
  const phasesOfUse = (use: Node, phases: Phase[]): Phase[] => (runsAtOnce(use) ? phases : escaping(phases));
  if (!variable) return phasesOfUse(fn, phasesOf(source, fn.parent, seen));
  const uses = readsOf(variable);
  const phases = uses.flatMap((use) => phasesOfUse(use, phasesOf(source, use, seen)));
  if (uses.length > 0 && !isExported(variable)) return phases;
  return [...phases, ...escaping(phasesOf(source, fn.parent, seen))];
}

function servesOnlyDrawing(source: Source, node: Node, seen: Set<Node>): boolean {
  if (node.type !== "VariableDeclarator" || seen.has(node) || enclosingFunction(node)) return false;
  const variables = source.getDeclaredVariables(node);
  const visited = new Set(seen).add(node);
  const phases = variables.flatMap(readsOf).flatMap((use) => phasesOf(source, use, visited));
  return !variables.some(isExported) && phases.length > 0 && phases.every((phase) => phase === "draw");
}

/** Every phase in which a node may run, following calls within the file. */
export function phasesOf(source: Source, start: Node, seen = new Set<Node>()): Phase[] {
  for (let node: Node | undefined = start; node; node = node.parent) {
    if (isAmbientReader(node)) return ["ambient"];
    const hook = hookOf(source, node);
    if (hook) return [hook];
    if (servesOnlyDrawing(source, node, seen)) return ["draw"];
    if (isFunction(node)) return phasesOfFunction(source, node, seen);
    if (node.type === "PropertyDefinition" && !node.static) return ["step"];
  }
  return ["module"];
}

export function runsOnlyIn(source: Source, node: Node, allowed: readonly Phase[]): boolean {
  const phases = phasesOf(source, node);
  return phases.length > 0 && phases.every((phase) => allowed.includes(phase));
}
