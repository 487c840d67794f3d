// Imported before a game's other modules, so that a library that keeps `Math.sin` keeps the wrapper.
import { installWrappers } from "./simulation/ambient/wrappers.ts";

installWrappers();
