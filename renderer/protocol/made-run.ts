/** By name: the file's bytes, undefined where there is no such file, or the reason why it cannot be read. */
export type AssetTable = Map<string, Uint8Array | string | undefined>;

/** A new replay, or the assets that must be in the table before it can be made. */
export type MadeRun = { bytes: Uint8Array } | { neededAssets: string[] };
