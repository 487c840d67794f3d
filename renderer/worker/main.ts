import { configureHost } from "retick";
import { muteConsole } from "./console.ts";
import { methods } from "./methods.ts";
import { heartbeat } from "./heartbeat.ts";
import { sayAlive, serve } from "./serve.ts";

configureHost({ isolateGlobals: true, onStep: heartbeat(sayAlive) });
muteConsole();
addEventListener("message", (event) => serve(event.ports[0], methods), { once: true });
