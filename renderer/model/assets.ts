import type { Host, SuccessfulBuild } from "../host/host.ts";
import type { AssetTable, MadeRun } from "../protocol/made-run.ts";
import type { JobStatus } from "./jobs.ts";

/**
 * Runs a job on a simulation file. `ctx.asset` must answer at once and a worker has no files, so a job that needs
 * an asset which it was not given ends with its name, and is run again with it. `names` gathers them, so that the
 * next build of the same file can begin with them all.
 */
export async function runWithAssets(
  host: Host,
  { path }: SuccessfulBuild,
  names: Set<string>,
  job: (assets: AssetTable) => Promise<JobStatus<MadeRun>>,
): Promise<JobStatus<Uint8Array>> {
  const assets: AssetTable = new Map();
  for (;;) {
    for (const name of names) {
      if (!assets.has(name))
        assets.set(name, await host.readAsset(path, name).catch((error: Error) => error.message));
    }
    const status = await job(assets);
    if (status.state !== "done") return status;
    if ("bytes" in status.value) return { state: "done", value: status.value.bytes };
    for (const name of status.value.neededAssets) names.add(name);
  }
}
