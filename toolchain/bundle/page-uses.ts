// Loading a bundle shows whether its modules need a page. This finds the uses that come later, in `init`, `step` or a
// branch that no trial run takes. Only the game's own files count, since libraries test for a page before they use it.
import { type AnyNode, parse } from "acorn";
import { ancestor } from "acorn-walk";
import { analyze } from "eslint-scope";
import type { SimulationBundle, StackFrame } from "retick";
import { frameAtOffset, globalWritesOf, PAGE_GLOBAL, PAGE_REMEDY, sourceNamesOf } from "#internal";
import { dottedName } from "./powers.ts";

const MAX_LISTED = 5;

const isPageGlobal = (name: string): boolean => PAGE_GLOBAL.exec(name)?.[0] === name;

const isAmbientCall = (node: AnyNode): boolean =>
  node.type === "CallExpression" && /(^|\.)ambient\d*$/.test(dottedName(node.callee) ?? "");

function findPageUses(bundle: SimulationBundle): (StackFrame & { name: string })[] {
  const ownFrameAt = (offset: number): StackFrame | undefined => {
    const frame = frameAtOffset(bundle, offset);
    return frame?.file.includes("node_modules/") ? undefined : frame;
  };
  // It brings a stand-in for the page.
  if (sourceNamesOf(bundle).some((name) => name.includes("toolchain/phaser/"))) return [];
  const mentions = [...bundle.code.matchAll(new RegExp(PAGE_GLOBAL, "g"))];
  if (!mentions.some(({ index }) => ownFrameAt(index))) return [];

  const program = parse(bundle.code, { ecmaVersion: "latest", ranges: true });
  const { through } = analyze(program as never, { ecmaVersion: 2026, ignoreEval: true }).scopes[0];
  const free = new Set<unknown>(through.map(({ identifier }) => identifier));
  const uses: (StackFrame & { name: string })[] = [];
  const testingFiles = new Set<string>();
  ancestor(program, {
    Identifier(node, _, ancestors) {
      const frame = free.has(node) && isPageGlobal(node.name) && ownFrameAt(node.start);
      if (!frame) return;
      const parent = ancestors.at(-2) as AnyNode;
      if (parent.type === "UnaryExpression" && parent.operator === "typeof") testingFiles.add(frame.file);
      else if (!(ancestors as AnyNode[]).some(isAmbientCall)) uses.push({ ...frame, name: node.name });
    },
  });
  return uses.filter(
    ({ file, name }) => !testingFiles.has(file) && !globalWritesOf(bundle).assigned.has(name),
  );
}

/** A warning that lists where a simulation uses the page; empty where it does not. */
export function describePageUses(bundle: SimulationBundle): string {
  const places = [
    ...new Set(findPageUses(bundle).map(({ name, file, line }) => `\`${name}\` at ${file}:${line}`)),
  ];
  if (places.length === 0) return "";
  const more = places.length > MAX_LISTED ? ` and ${places.length - MAX_LISTED} more` : "";
  return (
    `The simulation uses ${places.slice(0, MAX_LISTED).join(", ")}${more}. ` +
    `A replay runs without a web page, so it throws if it reaches that code. ${PAGE_REMEDY}`
  );
}
