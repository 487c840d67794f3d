export { retick as default, retick, type RetickOptions } from "./plugin.ts";
