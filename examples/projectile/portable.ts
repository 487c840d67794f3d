import { defineSimulation } from "retick";
import projectile from "./projectile.ts";

/** The same code, cured: while it runs, the Math functions give the same bits on every engine. */
export default defineSimulation({ ...projectile, name: "projectile-portable", ambient: "portable" });
