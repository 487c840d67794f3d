import type { ReactNode } from "react";

const ALL =
  "No hash covers this value. It is what the re-simulation gives, and the recording cannot confirm it.";
const PART = "No hash covers this object's private or ignored fields.";

/** A plain function, since it may stand in every row of a tree. */
export function unhashedMark(extent: "all" | "part" = "all"): ReactNode {
  return (
    <span className="mark-unhashed" title={extent === "all" ? ALL : PART}>
      {extent === "all" ? "not hashed" : "partly hashed"}
    </span>
  );
}
