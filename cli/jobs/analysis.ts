import { explainSplitPair, type SplitPair } from "#internal";
import {
  type Blame,
  blame,
  explain,
  type Explanation,
  find,
  type FindOptions,
  fork,
  type ForkOptions,
  history,
  type HistoryOptions,
  type HistoryRow,
  type Match,
  type Searched,
  shrink,
  type ShrinkOptions,
  type ShrinkResult,
  type Why,
  why,
  type WhyOptions,
} from "retick";
import type { Job } from "./job.ts";
import { type RecordedValues, withRecordedValues } from "./recorded-values.ts";

export const explainJob: Job<{ runsOwnCode: boolean }, Explanation> = (request, { replays, code, work }) =>
  explain(replays[0], replays[1], { ...request, code, ...work });

export const explainSplitJob: Job<{ names: string[]; pair: SplitPair; runsOwnCode: boolean }, Explanation> = (
  { names, pair, runsOwnCode },
  { replays, code, work },
) =>
  explainSplitPair(
    names.map((name, at) => ({ name, replay: replays[at] })),
    pair,
    { runsOwnCode, code, ...work },
  );

export const blameJob: Job<{ path: string; tick: number }, Blame> = (
  { path, tick },
  { replays, code, work },
) => blame(replays[0], path, tick, { code, ...work });

export const whyJob: Job<
  { path: string; tick: number } & Pick<WhyOptions, "depth" | "limit" | "from">,
  Why
> = ({ path, tick, ...request }, { replays, code, work }) =>
  why(replays[0], path, tick, { ...request, code, ...work });

type HistoryRequest = { fields: string[] } & Pick<HistoryOptions, "from" | "to" | "everyTick">;

type WithSearched<Row> = { rows: Row[]; searched: Searched };

async function withSearched<Row>(
  search: (onSearched: (searched: Searched) => void) => Promise<Row[]>,
): Promise<WithSearched<Row>> {
  let searched!: Searched;
  const rows = await search((told) => (searched = told));
  return { rows, searched };
}

export const historyJob: Job<HistoryRequest, WithSearched<HistoryRow>> = (request, { replays, code, work }) =>
  withSearched((onSearched) =>
    history(replays[0], request.fields, { ...request, code, onSearched, ...work }),
  );

type FindRequest = { expression: string } & Pick<FindOptions, "from" | "to" | "backward" | "limit">;

export const findJob: Job<FindRequest, WithSearched<Match>> = (request, { replays, code, work }) =>
  withSearched((onSearched) =>
    find(replays[0], request.expression, { ...request, code, onSearched, ...work }),
  );

type ForkRequest = Pick<ForkOptions, "tick" | "inputs" | "cut" | "runsOwnCode"> & RecordedValues;

export const forkJob: Job<ForkRequest, { bytes: Uint8Array; notices: string[] }> = async (request, host) => {
  const notices: string[] = [];
  const onNotice = (text: string): void => void notices.push(text);
  const bytes = await fork(host.replays[0], {
    ...withRecordedValues(request),
    code: host.code,
    readAsset: host.code && host.readAsset,
    onNotice,
    ...host.work,
  });
  return { bytes, notices };
};

export const shrinkJob: Job<Pick<ShrinkOptions, "invariant" | "maxSteps">, ShrinkResult> = (
  request,
  { replays, code, work },
) => shrink(replays[0], { ...request, code, ...work });
