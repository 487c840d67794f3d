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

export function checkOptions({ code }: RetickOptions): void {
  if (code === undefined || typeof code === "boolean" || code === "external" || code === "inline") return;
  const given = JSON.stringify(code);
  throw new RetickError(
    "bad-input",
    `The option \`code\` is ${given}. Choose true, false, "external" or "inline".`,
  );
}
