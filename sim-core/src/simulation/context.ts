import { decodeUtf8 } from "../bits/utf8.ts";
import { RetickError } from "../errors.ts";
import type { Seed } from "../primitives/index.ts";
import { isPartial } from "../state/codec/format.ts";
import type { Codec } from "../state/index.ts";
import { readDeliberately } from "./ambient/deliberate.ts";
import { realm, withHandler } from "./ambient/realm.ts";
import type { SetupContext } from "./definition.ts";

/** What a run is given before its first tick. */
export interface RunConditions {
  seed: Seed;
  /** Encoded, so that each machine gets a copy of its own. */
  config: Uint8Array;
  /** A live run that lacks the asset takes `inherited`, which an earlier run gave to `setup`. */
  asset(name: string, inherited?: Uint8Array): Uint8Array | undefined;
  /** Searches every object of every state for what cannot be stored, instead of a sample. */
  auditsAll?: boolean;
  /** With `false`, even the first state is only sampled, since a recording has stored it before. */
  auditsFirst?: boolean;
}

export interface EmittedEvent {
  label: string;
  /** Encoded when it was emitted, so that later writes do not change it. */
  data: Uint8Array;
  /** For the game's own listeners, where `data` does not hold it whole. */
  original?: unknown;
}

function eventOf(codec: Codec, label: string, original: unknown): EmittedEvent {
  const data = codec.encode(original, "event");
  return isPartial(data) ? { label, data, original } : { label, data };
}

export function emittedEvent(codec: Codec, type: string | object, data: unknown): EmittedEvent {
  if (typeof type === "string") return eventOf(codec, type, data);
  const fields = (type ?? {}) as Record<string, unknown>;
  const label = [fields.type, fields.kind, fields.name].find((field) => typeof field === "string") ?? "event";
  return eventOf(codec, label, type);
}

export function setupContext(conditions: RunConditions, codec: Codec): SetupContext {
  function asset(name: string): Uint8Array<ArrayBuffer> {
    const bytes = withHandler(undefined, () => conditions.asset(name));
    if (bytes) return new Uint8Array(bytes);
    throw new RetickError("bad-input", `There is no asset named "${name}" among the run's \`assets\`.`, {
      remedyCode: "give-asset",
    });
  }

  function ambient<Value>(reason: string, read: () => Value): Value {
    if (typeof reason !== "string" || reason.trim() === "" || typeof read !== "function") {
      throw new RetickError(
        "bad-input",
        'ctx.ambient needs a reason and a function: ctx.ambient("why", () => value).',
      );
    }
    const shared = realm();
    if (!shared.handler) return read();
    shared.caller = ambient;
    return readDeliberately(shared.handler, reason, read, codec);
  }

  return {
    seed: conditions.seed,
    config: codec.decode(conditions.config),
    asset,
    assetText: (name) => decodeUtf8(asset(name)).replace(/^\uFEFF/, ""),
    ambient,
  };
}
