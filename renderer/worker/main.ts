import { configureHost } from "retick";
import { muteConsole } from "./console.ts";
import { methods } from "./methods.ts";
import { pulse } from "./pulse.ts";
import { sayAlive, serve } from "./serve.ts";

configureHost({ isolateGlobals: true, onStep: pulse(sayAlive) });
muteConsole();
addEventListener("message", (event) => serve(event.ports[0], methods), { once: true });
