// Undoing an expression's writes costs a checkpoint of the heap at each hit, so it pays to know that it has none. Calls
// are followed by name through the whole bundle: `body.getPosition()` only reads if everything named `getPosition` is
// a function that only reads. Whatever cannot be followed counts as a write. What a name does not show, such as a
// proxy, is left to the recorded hashes, which make the scan start again with checkpoints.
import type { AnyNode, CallExpression, Expression, Identifier, NewExpression } from "acorn";
import { full } from "acorn-walk";
import { type NameUse, resolveNames } from "../../instrument/scopes.ts";
import * as math from "../../math/index.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import { isFunctionOrClass, keyOf, lastNameOf, targetsOf } from "../../instrument/syntax.ts";

const WRITING_METHODS = new Set([
  ...["push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"],
  ...["set", "add", "delete", "clear", "getOrInsert", "getOrInsertComputed", "assign", "freeze", "seal"],
  ...["preventExtensions", "defineProperty", "defineProperties", "setPrototypeOf", "constructor"],
]);

/** The built-in methods that call their first argument. */
const CALLING_METHODS = new Set([
  ...["map", "flatMap", "filter", "forEach", "some", "every", "reduce", "reduceRight", "toSorted"],
  ...["find", "findIndex", "findLast", "findLastIndex"],
]);

function readingMethods(): Set<string> {
  const types = [Array, Map, Set, String, Number, BigInt, Object];
  const owners = [Math, JSON, ...types, ...types.map(({ prototype }) => prototype)];
  const names = owners.flatMap((owner) => Object.getOwnPropertyNames(owner));
  return new Set(names.filter((name) => !WRITING_METHODS.has(name) && !name.startsWith("__")));
}

const READING_GLOBALS = new Set([
  ...[
    "Number",
    "String",
    "Boolean",
    "BigInt",
    "Array",
    "Object",
    "Map",
    "Set",
    "Error",
    "TypeError",
    "RangeError",
  ],
  ...["isNaN", "isFinite", "parseInt", "parseFloat", "structuredClone"],
]);
const LITERALS = ["Literal", "ObjectExpression", "ArrayExpression"];

/** The `a` of `a.b[c].d`. */
const rootOf = (node: AnyNode): AnyNode => (node.type === "MemberExpression" ? rootOf(node.object) : node);

function add(map: Map<string, AnyNode[]>, name: string | undefined, value: AnyNode | null | undefined): void {
  if (name !== undefined && value && !map.get(name)?.push(value)) map.set(name, [value]);
}

const nameOfKey = (member: { key: AnyNode; computed: boolean }): string | undefined =>
  member.key.type === "PrivateIdentifier" ? `#${member.key.name}` : keyOf(member);

function nameOfMember(node: AnyNode): string | undefined {
  return node.type === "MemberExpression"
    ? nameOfKey({ key: node.property, computed: node.computed })
    : undefined;
}

/** One function or expression that is being looked through. */
interface Body {
  uses: Map<Identifier, NameUse>;
  /** Whether `this` is an object that is being made. */
  isConstructing: boolean;
  /** What the bundle calls a name that the body does not declare. */
  codeOf(name: string): string;
}

export class WriteAnalysis {
  /** By name, all that the bundle gives to a variable, to a member, and to a getter. */
  private readonly variables = new Map<string, AnyNode[]>();
  private readonly members = new Map<string, AnyNode[]>();
  private readonly getters = new Map<string, AnyNode[]>();
  /** The offsets of the names through which the bundle writes, such as `cache` in `cache.set(…)`. */
  private readonly writtenRoots = new Set<number>();
  /** What is called, by the offset of the name that it begins with. */
  private readonly callees = new Map<number, AnyNode>();
  private readonly readingMethods = readingMethods();
  private readonly bundle: SimulationBundle;
  /** The functions that the current question has come through, as called and as constructed. */
  private seen: [Set<AnyNode>, Set<AnyNode>] = [new Set(), new Set()];

  constructor(tree: AnyNode, bundle: SimulationBundle) {
    this.bundle = bundle;
    full(tree, (node) => this.index(node));
  }

  /** `codeOf` gives the bundle's code for a free name. The nodes of `ignored` are not assignments. */
  mayWrite(expression: Expression, codeOf: Body["codeOf"], ignored: ReadonlySet<AnyNode>): boolean {
    this.seen = [new Set(), new Set()];
    return this.bodyWrites(
      expression,
      { uses: resolveNames(expression), isConstructing: false, codeOf },
      ignored,
    );
  }

  /** Whether the use of a name at this offset may change its value, or what a closure behind it has captured. */
  mayChangeAt(offset: number): boolean {
    const callee = this.callees.get(offset);
    if (this.writtenRoots.has(offset)) return true;
    if (!callee) return false;
    if (callee.type === "Identifier")
      return this.variables.get(callee.name)?.some((value) => !isFunctionOrClass(value)) ?? false;
    this.seen = [new Set(), new Set()];
    return this.memberWrites(nameOfMember(callee), false);
  }

  private index(node: AnyNode): void {
    for (const target of targetsOf(node)) this.writtenRoots.add(rootOf(target).start);
    if (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration")
      add(this.variables, node.id?.name, node);
    else if (node.type === "VariableDeclarator") add(this.variables, lastNameOf(node.id), node.init);
    else if (node.type === "AssignmentExpression") {
      if (node.left.type === "Identifier") add(this.variables, node.left.name, node.right);
      else add(this.members, nameOfMember(node.left), node.right);
    } else if (
      node.type === "Property" ||
      node.type === "MethodDefinition" ||
      node.type === "PropertyDefinition"
    )
      add("kind" in node && node.kind === "get" ? this.getters : this.members, nameOfKey(node), node.value);
    else if (node.type === "CallExpression") {
      const [name, [, key, descriptor]] = [nameOfMember(node.callee), node.arguments];
      if (rootOf(node.callee).type === "Identifier") this.callees.set(rootOf(node.callee).start, node.callee);
      if (name !== "defineProperty" || key?.type !== "Literal" || descriptor?.type !== "ObjectExpression")
        return;
      for (const field of descriptor.properties)
        if (field.type === "Property" && keyOf(field) === "get")
          add(this.getters, String(key.value), field.value);
    }
  }

  private bodyWrites(root: AnyNode, body: Body, ignored?: ReadonlySet<AnyNode>): boolean {
    let writes = false;
    full(root, (node) => {
      writes ||= !ignored?.has(node) && this.nodeWrites(node, body);
    });
    return writes;
  }

  private nodeWrites(node: AnyNode, body: Body): boolean {
    if (node.type === "CallExpression" || node.type === "NewExpression") return this.callWrites(node, body);
    if (node.type === "MemberExpression")
      return this.anyWrites(this.getters.get(nameOfMember(node) ?? "") ?? []);
    if (node.type === "TaggedTemplateExpression") return true;
    return targetsOf(node).some((target) =>
      target.type === "MemberExpression"
        ? !this.isNew(target.object, body)
        : !body.uses.get(target as Identifier)?.binding,
    );
  }

  /** Whether this is an object that the body has made itself. */
  private isNew(node: AnyNode, body: Body): boolean {
    if (node.type === "ThisExpression") return body.isConstructing;
    if (node.type !== "Identifier") return LITERALS.includes(node.type) || node.type === "NewExpression";
    const binding = body.uses.get(node)?.binding;
    if (binding?.declaration.type !== "VariableDeclarator") return false;
    const { id, init } = binding.declaration;
    const writeCount = [...body.uses.values()].filter((use) => use.binding === binding && use.isWrite).length;
    return (
      writeCount === 1 &&
      id.type === "Identifier" &&
      !!init &&
      init.type !== "Identifier" &&
      this.isNew(init, body)
    );
  }

  private callWrites(
    { type, callee, arguments: [first] }: CallExpression | NewExpression,
    body: Body,
  ): boolean {
    const name = nameOfMember(callee);
    if (callee.type === "MemberExpression" && name !== undefined) {
      if (WRITING_METHODS.has(name) && this.gameMembers(name).length === 0 && this.isNew(callee.object, body))
        return false;
      if (this.isMath(callee.object, body)) return false;
      if (CALLING_METHODS.has(name) && first && this.calleeWrites(first, body, false)) return true;
    }
    return this.calleeWrites(callee, body, type === "NewExpression");
  }

  /** `Math`, and Retick's own `Fixed`, `Vec2` and the like, which change no argument. */
  private isMath(node: AnyNode, body: Body): boolean {
    if (node.type !== "Identifier" || body.uses.get(node)?.binding) return false;
    const isExport = (value: AnyNode): boolean => {
      const [name] = value.type === "CallExpression" ? value.arguments : [];
      return (
        name?.type === "Literal" && String(name.value) in math && !frameAtOffset(this.bundle, value.start)
      );
    };
    const values = this.variables.get(body.codeOf(node.name));
    // Retick's own code has a scope of its own, in which the name is declared too.
    return values ? values.some(isExport) : node.name === "Math";
  }

  private calleeWrites(callee: AnyNode, body: Body, isConstructing: boolean): boolean {
    // A function that is written out here is a part of the body.
    if (isFunctionOrClass(callee)) return false;
    if (callee.type !== "Identifier") return this.memberWrites(nameOfMember(callee), isConstructing);
    const declaration = body.uses.get(callee)?.binding?.declaration;
    if (declaration?.type === "FunctionDeclaration") return declaration.id?.name !== callee.name;
    if (declaration)
      return !(
        declaration.type === "VariableDeclarator" &&
        declaration.init &&
        isFunctionOrClass(declaration.init)
      );
    const [name, member] = body.codeOf(callee.name).split(".");
    if (member !== undefined) return this.memberWrites(member, isConstructing);
    const values = this.variables.get(name);
    return values ? this.anyWrites(values, isConstructing) : !READING_GLOBALS.has(name);
  }

  private memberWrites(name: string | undefined, isConstructing: boolean): boolean {
    if (
      name === undefined ||
      WRITING_METHODS.has(name) ||
      (name in Function.prototype && !(name in Array.prototype))
    )
      return true;
    const values = this.members.get(name);
    if (!this.readingMethods.has(name)) return !values || this.anyWrites(values, isConstructing);
    return this.anyWrites(this.gameMembers(name));
  }

  /** Leaves out Retick's own collections, which do what the built-in ones do under the same names. */
  private gameMembers(name: string): AnyNode[] {
    return this.members.get(name)?.filter(({ start }) => frameAtOffset(this.bundle, start)) ?? [];
  }

  private anyWrites(values: readonly AnyNode[], isConstructing = false): boolean {
    const seen = this.seen[Number(isConstructing)];
    return values.some((value) => {
      if (seen.has(value) || LITERALS.includes(value.type)) return false;
      seen.add(value);
      if (value.type === "Identifier")
        return (
          !this.variables.has(value.name) || this.anyWrites(this.variables.get(value.name)!, isConstructing)
        );
      if (!isFunctionOrClass(value) || ("generator" in value && (value.generator || value.async)))
        return true;
      return this.bodyWrites(value, {
        uses: resolveNames(value as Expression),
        isConstructing,
        codeOf: (name) => name,
      });
    });
  }
}
