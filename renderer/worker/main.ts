import { configureHost } from "retick";
import { muteConsole } from "./console.ts";
import { methods } from "./methods.ts";
import { serve } from "./serve.ts";

configureHost({ isolateGlobals: true });
muteConsole();
addEventListener("message", (event) => serve(event.ports[0], methods), { once: true });
