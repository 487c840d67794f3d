export * from "../../instrument/syntax.ts";
