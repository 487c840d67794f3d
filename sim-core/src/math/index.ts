export { Fixed } from "./fixed.ts";
export { nearlyEqual, type Tolerance } from "./nearly-equal.ts";
export { PORTABLE_MATH_VERSION, portableMath } from "./portable/index.ts";
export { Quat } from "./quat.ts";
export { Rotator } from "./rotator.ts";
export { Transform } from "./transform.ts";
export { Vec2 } from "./vec2.ts";
export { Vec3 } from "./vec3.ts";
