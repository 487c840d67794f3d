import { adviceOn, counted, findCostlyPaths, findUnhashed, tickCountOf } from "#internal";
import { type CostlyPath, describeValue, type Gap, toJson, type Replay } from "retick";
import { isTrustedReplay } from "../engines/trust.ts";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { buildsOption } from "../program/options.ts";
import { oneLine } from "../program/terminal.ts";
import {
  describeCosts,
  describeFailure,
  describeUnhashed,
  formatDuration,
  formatSize,
} from "../program/words.ts";

const LABEL_WIDTH = 11;
const PREVIEW_LENGTH = 100;
const SHORT_HASH_LENGTH = 12;

interface Attachments {
  trusted: boolean;
  buildFile: string | undefined;
  missingBuild: string | undefined;
  assets: { name: string; bytes: number }[];
  unhashed: Gap[];
  costly: CostlyPath[];
}

/** The steps of a recording, or the lines of a dump. */
const ticksOf = (replay: Replay): number =>
  replay.header.imported ? tickCountOf(replay.tickRanges) : replay.lastTick - replay.firstTick;

const missingTicksOf = (replay: Replay): number => tickCountOf([replay]) - tickCountOf(replay.tickRanges);

function jsonOf(replay: Replay, { trusted, assets, buildFile, unhashed, costly }: Attachments): unknown {
  const { header, firstTick, lastTick, confirmedTick, complete, failure } = replay;
  const { name, tickRate, ambient, engine, states, snapshots } = header;
  const hashEvery = header.hashesAdapt ? "auto" : header.hashEvery;
  return {
    ...{ name, ticks: ticksOf(replay), complete, damage: replay.damage ?? null },
    ...{ firstTick, lastTick, confirmedTick, tickRate, ambient, engine, states, hashEvery, snapshots },
    seed: toJson(header.seed),
    config: toJson(header.config),
    metadata: toJson(header.metadata ?? null),
    forkedAtTick: header.fork?.tick ?? null,
    imported: header.imported ? { fixed: header.imported.fixed, missingTicks: missingTicksOf(replay) } : null,
    hasCode: replay.hasCode && buildFile === undefined,
    buildFile: buildFile ?? null,
    codeHash: header.codeHash ?? null,
    trusted,
    assets,
    unhashed,
    costly,
    notices: adviceOn(unhashed),
    keyframes: replay.keyframeTicks.length,
    failure: failure
      ? { tick: failure.tick, name: failure.name, message: failure.message, stack: failure.stack }
      : null,
    versions: { format: replay.formatVersion, ...header.versions },
    bytes: replay.byteSize,
    bytesByChunkType: replay.sizeByChunkType(),
  };
}

function rowsOf(
  replay: Replay,
  { trusted, assets, buildFile, missingBuild }: Attachments,
): Record<string, string | false> {
  const { header, firstTick, lastTick, confirmedTick } = replay;
  const preview = (value: unknown): string => describeValue(value, PREVIEW_LENGTH).preview;
  const duration = formatDuration((lastTick - firstTick) / header.tickRate);
  const states = typeof header.states === "string" ? header.states : `last ${header.states.last}`;
  const interval = header.hashEvery === 1 ? "every tick" : `every ${header.hashEvery} ticks`;
  const sizes = Object.entries(replay.sizeByChunkType()).sort(([, a], [, b]) => b - a);
  const code = `${header.codeHash?.slice(0, SHORT_HASH_LENGTH)}, ${trusted ? "trusted" : "runs in the sandbox"}`;
  const overview = {
    Name: header.name,
    Ticks: `${ticksOf(replay)} (${firstTick} to ${lastTick}; ${duration} at ${header.tickRate} per second)`,
    Confirmed: confirmedTick < lastTick && `up to tick ${confirmedTick}`,
    Complete: replay.complete ? "yes" : "no",
  };
  const Size = `${formatSize(replay.byteSize)} (${sizes.map(([type, size]) => `${type} ${formatSize(size)}`).join(", ")})`;
  if (header.imported) {
    const gapCount = replay.tickRanges.length - 1;
    return {
      ...overview,
      Code: "none; it was imported from a dump",
      Missing: gapCount > 0 && `${counted(missingTicksOf(replay), "tick")} in ${counted(gapCount, "gap")}`,
      "Q32.32": header.imported.fixed.join(", ") || false,
      Size,
    };
  }
  return {
    ...overview,
    Fork: header.fork !== undefined && `from tick ${header.fork.tick} of another run`,
    Seed: preview(header.seed),
    Config: preview(header.config),
    Metadata: header.metadata !== undefined && preview(header.metadata),
    Engine: header.engine,
    Ambient: header.ambient,
    Code: replay.hasCode ? code : "none; pass the simulation file with --sim",
    Build: buildFile ?? missingBuild ?? false,
    Assets: assets.length > 0 && assets.map(({ name, bytes }) => `${name} (${formatSize(bytes)})`).join(", "),
    States: `${states} (${counted(replay.keyframeTicks.length, "keyframe")})`,
    Hashes: header.hashesAdapt ? `auto (${interval} or more often)` : interval,
    Size,
  };
}

export const infoCommand = defineCommand({
  name: "info",
  summary: "describe a replay, without running its code",
  examples: ["info run.replay"],
  arguments: { "<file>": "a replay" },
  options: [buildsOption()],
  async run(invocation: Invocation, file: string) {
    const { replay, buildFile, missingBuild } = await invocation.openReplay(file, { scan: true });
    const assets = Array.from(await replay.assets(), ([name, { length }]) => ({ name, bytes: length }));
    const unhashed = await findUnhashed(replay);
    const costly = await findCostlyPaths(replay);
    const attachments = {
      assets,
      unhashed,
      costly,
      buildFile,
      missingBuild,
      trusted: await isTrustedReplay(replay, invocation.options.builds),
    };
    const lines = Object.entries(rowsOf(replay, attachments)).flatMap(([label, text]) =>
      text === false ? [] : label.padEnd(LABEL_WIDTH) + oneLine(text),
    );
    if (unhashed.length > 0) lines.push("", describeUnhashed(unhashed));
    if (costly.length > 0) lines.push("", describeCosts(costly));
    if (replay.failure) lines.push("", describeFailure(replay.failure));
    invocation.report({ json: jsonOf(replay, attachments), text: lines.join("\n") });
    return 0;
  },
});
