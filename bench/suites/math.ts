import { ENGINES, runOnEngine } from "../../scripts/engines.ts";
import { formatMs, formatRatio, type Row } from "../measure.ts";
import type { Phase, Timings } from "./math/workload.ts";

const PHASES: Phase[] = ["narrow", "after wide", "wide", "portable"];

/** Time over that of floats: the published figures of a native C# library. */
const FLOAT_RATIOS: Record<string, number> = {
  add: 1,
  multiply: 2.3,
  divide: 3.2,
  sqrt: 4.9,
  sin: 1.5,
  "3D dot": 2,
  "3D normalize": 3.7,
};

/** How many times faster than plain BigInt multiplication and division must be. */
const BIGINT_FLOORS: Partial<Record<Phase, number>> = { narrow: 10, wide: 1 };

function rowsOf(engine: string, phase: Phase, name: string, { ours, float, bigint }: Timings[string]): Row[] {
  const besideFloat = `${formatMs(ours)}, ${formatRatio(ours / float)} the time`;
  if (bigint === undefined) {
    const work = `${engine}: portable ${name}`;
    return [{ work, ours: besideFloat, peer: `Math.${name} ${formatMs(float)}`, target: "" }];
  }

  const work = `${engine}: ${name}, ${phase}`;
  const rows: Row[] = [];
  if (phase !== "wide") {
    const peer = `float ${formatMs(float)} (BigInt ${formatMs(bigint)})`;
    const target = `${formatRatio(FLOAT_RATIOS[name])} the time`;
    rows.push({ work, ours: besideFloat, peer, target, met: ours / float <= FLOAT_RATIOS[name] });
  }
  const floor = name === "multiply" || name === "divide" ? BIGINT_FLOORS[phase] : undefined;
  if (floor !== undefined || phase === "wide") {
    rows.push({
      work,
      ours: `${formatMs(ours)}, ${formatRatio(bigint / ours)} as fast`,
      peer: `BigInt ${formatMs(bigint)}`,
      ...(floor ? { target: `${formatRatio(floor)} as fast`, met: bigint / ours >= floor } : { target: "" }),
    });
  }
  return rows;
}

/** Each phase has a process of its own, since an engine never forgets what a function was given. */
export default async function mathSuite(): Promise<Row[]> {
  const workload = new URL("math/workload.ts", import.meta.url);
  return ENGINES.flatMap((engine) =>
    PHASES.flatMap((phase) =>
      Object.entries(runOnEngine<Timings>(engine, workload, phase)).flatMap(([name, timing]) =>
        rowsOf(engine, phase, name, timing),
      ),
    ),
  );
}
