import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

const newSecret = (): string => randomBytes(24).toString("hex");

function matches(given: string | null | undefined, secret: string): boolean {
  const bytes = Buffer.from(given ?? "");
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}

/**
 * Who may talk to the server. Calls need the token. The page's scripts are fetched by the browser, which
 * cannot add it, so they go by a cookie. Cookies reach every port of a host, so this one opens nothing else.
 */
export class Access {
  readonly token = newSecret();
  readonly #pass = newSecret();

  /** A foreign Host is another site's name made to point here; a foreign Origin is another site's page. */
  isOwnSite({ headers: { host, origin } }: IncomingMessage): boolean {
    // The port is left out of the check, since a tunnel may change it.
    const isLoopback = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host ?? "");
    return isLoopback && (origin === undefined || origin === `http://${host}`);
  }

  mayCall({ headers }: IncomingMessage): boolean {
    return matches(headers.authorization, `Bearer ${this.token}`);
  }

  hasToken(query: URLSearchParams): boolean {
    return matches(query.get("token"), this.token);
  }

  hasCookie(request: IncomingMessage): boolean {
    const cookies = (request.headers.cookie ?? "").split("; ");
    return cookies.some((cookie) => matches(cookie, this.#cookie(request)));
  }

  setCookieHeader(request: IncomingMessage): string {
    return `${this.#cookie(request)}; HttpOnly; SameSite=Strict; Path=/`;
  }

  #cookie({ socket }: IncomingMessage): string {
    return `retick-${socket.localPort}=${this.#pass}`;
  }
}
