import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** Serves on loopback until the test ends, and gives the address. */
export async function serve(listener: RequestListener): Promise<string> {
  // On a busy machine, an idle connection could otherwise be closed just as a request takes it.
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
