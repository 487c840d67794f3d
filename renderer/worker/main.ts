import { configureHost } from "retick";
import type { FromWorker } from "../protocol/messages.ts";
import { muteConsole } from "./console.ts";
import { methods } from "./methods.ts";
import { pulse } from "./pulse.ts";
import { serve } from "./serve.ts";

function start(port: MessagePort): void {
  const post: (message: FromWorker) => void = port.postMessage.bind(port);
  configureHost({ isolateGlobals: true, onStep: pulse(() => post({ kind: "alive" })) });
  serve(port, methods);
}

muteConsole();
addEventListener("message", (event) => start(event.ports[0]), { once: true });
