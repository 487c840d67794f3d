import { RetickError, type AmbientPolicy } from "retick";

export interface RetickOptions {
  /**
   * The modules that export a simulation as their default: paths from the game's root, or packages.
   * Found by a search if absent.
   */
  simulation?: string | readonly string[];
  /** `false` leaves the source text out of the build and of its replays; file names and lines stay. */
  sources?: boolean;
  /**
   * `"external"` gives replays only the build's hash, and leaves the code in the folder `builds`.
   * `false` leaves out both. Give the code later with `retick attach` or `--sim`.
   * `"inline"` puts the code into the game's script, for a game that cannot fetch a file.
   */
  code?: boolean | "external" | "inline";
  /** Where external code goes, from the game's root. `.retick/builds` if absent. */
  builds?: string;
  /** The simulation's policy. It is needed only with `code: false`, if the simulation loads only in a page. */
  ambient?: AmbientPolicy;
}

const OPTION_NAMES = ["simulation", "sources", "code", "builds", "ambient", "saveRuns"];

export function checkOptions(options: RetickOptions): void {
  // A misspelt `sources: false` would ship the sources. It is only a warning, because the first release accepted any name.
  for (const name of Object.keys(options).filter((name) => !OPTION_NAMES.includes(name)))
    console.warn(
      `retick: The option \`${name}\` is unknown and has no effect. The options are ${OPTION_NAMES.join(", ")}.`,
    );
  const { code } = options;
  if (code === undefined || typeof code === "boolean" || code === "external" || code === "inline") return;
  const given = JSON.stringify(code);
  throw new RetickError(
    "bad-input",
    `The option \`code\` is ${given}. Choose true, false, "external" or "inline".`,
  );
}
