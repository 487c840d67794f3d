// Built as one file, for a page with no bundler. Importing it installs the wrappers.
import "retick/capture";

export * from "retick";
export * from "../browser/index.ts";
