import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { RetickError, type AmbientPolicy, type SimulationBundle } from "retick";
import { packageRoot } from "../bundle/index.ts";

const TIME_LIMIT_SECONDS = 60;

/** In a thread of its own, since the modules may change globals, start timers or never end. */
const THREAD_SCRIPT = `
const { parentPort, workerData: { core, bundle } } = require("node:worker_threads");
process.on("unhandledRejection", () => undefined);
import(core).then(({ loadSimulation }) => loadSimulation(bundle)).then(
  ({ ambient = "record" }) => parentPort.postMessage({ policy: ambient }),
  ({ message }) => parentPort.postMessage({ fault: message }),
);`;

interface Outcome {
  policy?: AmbientPolicy;
  fault?: string;
}

/** Runs a bundle's modules as a replay will, and gives the simulation's ambient policy. */
export async function trialLoad(bundle: SimulationBundle, label: string): Promise<AmbientPolicy> {
  const core = pathToFileURL(join(packageRoot(), "sim-core/dist/simulation/index.js")).href;
  const options = { eval: true, workerData: { core, bundle }, execArgv: [], stdout: true, stderr: true };
  const thread = new Worker(THREAD_SCRIPT, options);
  const signal = AbortSignal.timeout(TIME_LIMIT_SECONDS * 1000);
  const { policy, fault } = await Promise.race([
    once(thread, "message", { signal }).then(([outcome]) => outcome as Outcome),
    once(thread, "exit").then((): Outcome => ({
      fault: "While loading, its modules wait for a promise that nothing will resolve.",
    })),
  ]).catch(({ message }: Error): Outcome => ({
    fault: signal.aborted ? `Its modules were still loading after ${TIME_LIMIT_SECONDS} s.` : message,
  }));
  await thread.terminate();
  if (policy) return policy;
  throw new RetickError(
    "bad-simulation",
    `${label} cannot run in a replay, which has no page and no network. ${fault}`,
  );
}
