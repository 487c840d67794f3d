import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

const newSecret = (): string => randomBytes(24).toString("hex");

function matches(given: string | null | undefined, secret: string): boolean {
  const bytes = Buffer.from(given ?? "");
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}

/**
 * Who may talk to the server. The page and its method requests need the token. The browser fetches scripts and
 * styles itself and cannot add the token, so a cookie admits those. A cookie is sent to every port of a host,
 * where another server could read it, so it has a secret of its own and admits nothing else.
 */
export class Access {
  readonly token = newSecret();
  readonly #cookieSecret = newSecret();

  /** The Host header guards against DNS rebinding, and the Origin header against another site's page. */
  isOwnSite({ headers: { host, origin } }: IncomingMessage): boolean {
    // The port is left out of the check, since a tunnel may change it.
    const isLoopback = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host ?? "");
    return isLoopback && (origin === undefined || origin === `http://${host}`);
  }

  hasBearerToken({ headers }: IncomingMessage): boolean {
    return matches(headers.authorization, `Bearer ${this.token}`);
  }

  hasQueryToken(query: URLSearchParams): boolean {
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
    return `retick-${socket.localPort}=${this.#cookieSecret}`;
  }
}
