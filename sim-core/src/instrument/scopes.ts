// Which declaration a name stands for. This is the only module that imports eslint-scope: that package needs
// CommonJS, so the build inlines it here, and sim-core still loads without a bundler.
import type { AnyNode, Expression, Identifier } from "acorn";
import { analyze, type ScopeManager, type Variable } from "eslint-scope";

/** What acorn needs to be told for `resolveNames`. */
export const PARSE_OPTIONS = { ecmaVersion: "latest", ranges: true } as const;

/** The tracer's own, in code with probes. A checkpoint that followed them would copy the whole trace and every probe. */
const PROBE_VARIABLES = ["retickF", "retickT"];

export interface Binding {
  name: string;
  /** The declarator, function, class or catch clause that declares it. */
  declaration: AnyNode;
  /** The function, field initialiser or static block whose each run has its own copy; else the program. */
  owner: AnyNode;
}

/** One use of a name. */
export interface NameUse {
  /** Undefined for a name that the code does not declare. */
  binding: Binding | undefined;
  /** Whether it is declared outside the function, field initialiser or static block that uses it. */
  isOuter: boolean;
  isWrite: boolean;
}

function scopesOf(tree: AnyNode): ScopeManager {
  const program = { type: "Program", body: [{ type: "ExpressionStatement", expression: tree }] };
  return analyze(program as never, { ecmaVersion: 2026, optimistic: true, ignoreEval: true });
}

/** Every use of a name in an expression, such as a bundle. Property names and parameters are not uses. */
export function resolveNames(tree: Expression): Map<Identifier, NameUse> {
  const { scopes } = scopesOf(tree);
  // Keyed by the declaring name, since a class has one variable outside its body and another inside.
  const bindings = new Map<object, Binding>();
  const uses = new Map<Identifier, NameUse>();
  for (const { references, variableScope } of scopes) {
    for (const reference of references) {
      const { resolved: variable, identifier } = reference;
      const definition = variable?.defs.at(0);
      if (variable && !definition) continue; // `arguments`
      if (variable && definition && !bindings.has(definition.name)) {
        bindings.set(definition.name, {
          name: variable.name,
          declaration: definition.node as AnyNode,
          owner: variable.scope.variableScope.block as AnyNode,
        });
      }
      uses.set(identifier as unknown as Identifier, {
        binding: definition && bindings.get(definition.name),
        isOuter: variable?.scope.variableScope !== variableScope,
        isWrite: reference.isWrite(),
      });
    }
  }
  return uses;
}

/** A variable that outlives the call that declared it, because a function holds it. */
export interface CapturedVariable {
  name: string;
  /** Of its declaration, which tells it from others of the same name. */
  offset: number;
  /** Whether it can change once that call has returned. */
  isReassigned: boolean;
}

export interface Captures {
  /** The variables of the outermost function that another function uses, and its classes. */
  moduleVariables: CapturedVariable[];
  /** What a function or a class uses from around it, apart from those. */
  capturedBy(node: AnyNode): CapturedVariable[];
}

/** A base class may be named only where it is extended, and its static fields still need a path. */
const isClass = (node: AnyNode): boolean =>
  node.type === "ClassDeclaration" ||
  (node.type === "VariableDeclarator" && node.init?.type === "ClassExpression");

export function findCaptures(bundle: AnyNode): Captures {
  const manager = scopesOf(bundle);
  const modules = manager.acquire(bundle as never, true)!;
  const known = new Map<Variable, CapturedVariable>();
  function describe(variable: Variable): CapturedVariable {
    const { name, defs, references, scope } = variable;
    const isConstant = defs.some(
      ({ type, parent }) => type === "Variable" && parent?.kind !== "let" && parent?.kind !== "var",
    );
    const captured = known.get(variable) ?? {
      name,
      offset: defs.at(0)?.name.range?.[0] ?? 0,
      isReassigned:
        !isConstant &&
        references.some((use) => use.isWrite() && use.from.variableScope !== scope.variableScope),
    };
    known.set(variable, captured);
    return captured;
  }
  return {
    moduleVariables: modules.variables
      .filter(
        ({ name, defs, references }) =>
          !PROBE_VARIABLES.includes(name) &&
          defs.some(({ type }) => type !== "Parameter") &&
          (isClass(defs[0].node as AnyNode) || references.some((use) => use.from.variableScope !== modules)),
      )
      .map(describe),
    capturedBy(node) {
      const variables = new Set(manager.acquire(node as never)!.through.map(({ resolved }) => resolved));
      return [...variables].flatMap((variable) =>
        variable && variable.scope !== modules && !PROBE_VARIABLES.includes(variable.name)
          ? describe(variable)
          : [],
      );
    },
  };
}

export interface ScopedVariable {
  name: string;
  /** The offset of the name in its declaration. Undefined for a global and for `arguments`. */
  declaredAt: number | undefined;
  /** The offsets of its uses. */
  usedAt: number[];
  /** For `let`, `const` and classes: the offset before which it cannot be read. */
  initialisedAt: number;
  /** Whether a function other than the one that declares it assigns to it. */
  isReassigned: boolean;
}

/** The variables of one block, function or class. */
export interface VariableScope {
  kind: "local" | "closure" | "modules" | "globals";
  variables: ScopedVariable[];
}

/** Gives the scopes around an offset in a bundle, innermost first. A local one is of the function that runs there. */
export function scopeFinder(bundle: AnyNode): (offset: number) => VariableScope[] {
  const manager = scopesOf(bundle);
  const [globalScope, modules] = [manager.scopes[0], manager.acquire(bundle as never, true)];
  const startOf = (node: object): number => (node as AnyNode).start;
  const known = new Map<object, ScopedVariable[]>();
  const globals = new Map<string, ScopedVariable>();
  for (const { identifier } of globalScope.through) {
    const { name } = identifier;
    if (!globals.has(name))
      globals.set(name, { name, declaredAt: undefined, usedAt: [], initialisedAt: 0, isReassigned: false });
    globals.get(name)!.usedAt.push(startOf(identifier));
  }
  known.set(globalScope, [...globals.values()]);
  function describe({ name, defs: [definition], references, scope }: Variable): ScopedVariable {
    const isLexical =
      definition?.type === "Variable" ? definition.parent?.kind !== "var" : definition?.type === "ClassName";
    return {
      name,
      declaredAt: definition && startOf(definition.name),
      usedAt: references.map(({ identifier }) => startOf(identifier)),
      initialisedAt: isLexical ? (definition.node as AnyNode).end : 0,
      isReassigned: references.some((use) => use.isWrite() && use.from.variableScope !== scope.variableScope),
    };
  }
  return (offset) => {
    const chain = [globalScope];
    const holds = ({ block }: { block: object }): boolean =>
      startOf(block) < offset && offset < (block as AnyNode).end;
    for (let inner; (inner = chain[0].childScopes.find(holds));) chain.unshift(inner);
    return chain.map((scope) => {
      if (!known.has(scope)) known.set(scope, scope.variables.map(describe));
      const inner = scope.variableScope === chain[0].variableScope ? "local" : "closure";
      return {
        kind: scope === globalScope ? "globals" : scope === modules ? "modules" : inner,
        variables: known.get(scope)!,
      };
    });
  };
}

export interface DeclaredVariable {
  name: string;
  /** Of its declaration. */
  offset: number;
  /** As in a `Binding`. */
  owner: AnyNode;
  isCaptured: boolean;
  /** Whether it names one function or class for ever. */
  isCode: boolean;
}

/** The variable of each name that declares or uses one. Globals and `arguments` are left out. */
export function resolveVariables(tree: AnyNode): Map<Identifier, DeclaredVariable> {
  const variables = new Map<Identifier, DeclaredVariable>();
  for (const scope of scopesOf(tree).scopes) {
    for (const { name, defs, references } of scope.variables) {
      if (defs.length === 0) continue;
      const node = defs[0].node as AnyNode;
      const value = node.type === "VariableDeclarator" ? node.init : defs[0].type !== "Parameter" && node;
      const variable = {
        name,
        offset: defs[0].name.range![0],
        owner: scope.variableScope.block as AnyNode,
        isCaptured: references.some((use) => use.from.variableScope !== scope.variableScope),
        isCode:
          Boolean(value && /Function|Class/.test(value.type)) &&
          references.every((use) => !use.isWrite() || use.identifier === defs[0].name),
      };
      for (const id of [...defs.map((each) => each.name), ...references.map((use) => use.identifier)])
        variables.set(id as unknown as Identifier, variable);
    }
  }
  return variables;
}
