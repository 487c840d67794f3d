import { ensureDisplay } from "../../scripts/setup/display.mjs";

export default ensureDisplay;
