// npm runs this after an install in the checkout, before packing, and when Retick is installed from a git URL.

import { ensureBuilt, ensurePackages } from "./setup/checkout.mjs";
import { runSteps } from "./setup/programs.mjs";

await runSteps(() => {
  if (process.env.npm_command === "pack" || process.env.npm_command === "publish") ensurePackages();
  ensureBuilt();
});
