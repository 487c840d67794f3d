import { createHash } from "node:crypto";
import { relative, resolve } from "node:path";
import { withoutSources, type AmbientPolicy, type SimulationBundle } from "retick";
import { codeChunk } from "#internal";
import { DEFAULT_BUILDS_FOLDER, saveBuild } from "../bundle/builds-folder.ts";
import { finishBundle, type LinkedModules } from "../bundle/link.ts";
import { describePageUses } from "../bundle/page-uses.ts";
import { fileOfId, type GameSimulation } from "./game-simulations.ts";
import type { RetickOptions } from "./options.ts";
import { trialLoad } from "./trial-load.ts";

/** A simulation whose bundle has been seen to load. */
export interface CheckedSimulation {
  policy: AmbientPolicy;
  bundle?: SimulationBundle;
  code?: RetickOptions["code"];
}

/** Adds a file to the build's output, and gives an expression for its address. */
export type Emit = (name: string, bytes: Uint8Array) => string;

/** Finishes a simulation's bundle, loads it once, and saves it if it is external. */
export async function checkSimulation(
  simulation: GameSimulation,
  options: RetickOptions,
  root: string,
  complete = (linked: LinkedModules): LinkedModules | Promise<LinkedModules> => linked,
): Promise<CheckedSimulation> {
  const label = relative(root, fileOfId(simulation.id));
  const { hash, code, sourceMap } = await finishBundle(await complete(await simulation.linked));
  const whole = { hash, code, sourceMap };
  if (options.code === false)
    return { policy: options.ambient ?? (await trialLoad(whole, label).catch(() => "record")) };
  const policy = await trialLoad(whole, label);
  const pageUses = describePageUses(whole);
  if (pageUses) console.warn(`retick: ${label}: ${pageUses}`);
  const bundle = options.sources === false ? withoutSources(whole) : whole;
  if (options.code === "external") saveBuild(resolve(root, options.builds ?? DEFAULT_BUILDS_FOLDER), bundle);
  return { policy, bundle, code: options.code };
}

/** The host checks the digest off the game's thread, and so refuses a server's fallback page. */
function fileExpression(bundle: SimulationBundle, emit: Emit): string {
  const { bytes } = codeChunk(bundle);
  const digest = createHash("sha256").update(bytes).digest();
  const url = emit(`retick-${digest.toString("hex", 0, 8)}.bin`, bytes);
  return `{ url: ${url}, integrity: "sha256-${digest.toString("base64")}" }`;
}

/**
 * What a loading module needs to know, as an expression. With `emit` the code goes into files that a
 * recording fetches: one with the sources, and one for `startRecording`'s `sources: false`. Without it the
 * code stands in the expression, for where size does not matter or nothing can be fetched.
 */
export function buildExpression({ policy, bundle, code }: CheckedSimulation, emit?: Emit): string {
  if (!bundle) return JSON.stringify({ policy });
  if (code === "external") return JSON.stringify({ policy, code: { hash: bundle.hash } });
  if (!emit || code === "inline") return JSON.stringify({ policy, code: bundle });
  const bare = withoutSources(bundle);
  const variants = bare.sourceMap === bundle.sourceMap ? [bundle] : [bundle, bare];
  const files = variants.map((variant) => fileExpression(variant, emit));
  return `{ policy: "${policy}", hash: "${bundle.hash}", files: [${files.join(", ")}] }`;
}

/** An expression for the address of a file, from an expression for its path from the running script. */
export function addressExpression(path: string, isEsModule: boolean): string {
  const script = "globalThis.document?.currentScript?.src || globalThis.location?.href";
  return `[${path}, ${isEsModule ? "import.meta.url" : script}]`;
}

/** The first import of a simulation's entry. It runs in the game, so it may not throw or make the game wait. */
export function loadingModuleText(build: string): string {
  return `import { attachBundle, ModuleLoading } from "retick";
const { policy, code, hash, files } = ${build};
async function read({ url: [path, base], integrity }) {
  const url = new URL(path, base);
  const fs = url.protocol === "file:" && globalThis.process?.getBuiltinModule?.("fs/promises");
  if (fs) return fs.readFile(url);
  return new Uint8Array(await (await fetch(url, { integrity, priority: "low" })).arrayBuffer());
}
function fetchChunk(withSources) {
  const file = files[withSources ? 0 : files.length - 1];
  file.bytes = file.bytes || read(file);
  file.bytes.catch(() => (file.bytes = undefined));
  return file.bytes;
}
const loading = new ModuleLoading(policy);
loading.enter();
export function finishLoading(simulation) {
  loading.leave();
  attachBundle(simulation, files ? { hash, fetchChunk } : code, loading);
}
`;
}
