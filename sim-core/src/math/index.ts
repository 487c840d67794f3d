export { Fixed } from "./fixed.ts";
export { Vec2 } from "./vec2.ts";
