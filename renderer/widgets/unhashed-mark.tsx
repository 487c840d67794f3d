import type { ReactNode } from "react";

const ALL = "This value is not hashed. It comes from re-simulation, and the recording cannot confirm it.";
const PART = "This object's private or ignored fields are not hashed.";

/** A plain function, since it may stand in every row of a tree. */
export function unhashedMark(extent: "all" | "part" = "all"): ReactNode {
  return (
    <span className="mark-unhashed" title={extent === "all" ? ALL : PART}>
      {extent === "all" ? "not hashed" : "partly hashed"}
    </span>
  );
}
