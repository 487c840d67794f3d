export { Fixed } from "./fixed.ts";
export { Vec2 } from "./vec2.ts";
export { PORTABLE_MATH_VERSION, portableMath } from "./portable/index.ts";
