import { protocol, type Session, session } from "electron";
import { readUiFile } from "../host/ui-files.ts";

const SCHEME = "retick";
export const PAGE_URL = `${SCHEME}://app/`;
const DEVTOOLS_URL = "devtools://";

/** Must run before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/**
 * Chromium's browsing session for every window. It serves the UI, and has no network and no permissions. It lives in
 * memory, so several apps can run at once and nothing that a page stores outlives it.
 */
export function createOfflineSession(packageRoot: string): Session {
  const offline = session.fromPartition(SCHEME);
  offline.protocol.handle(SCHEME, async ({ url }) => {
    const file = url.startsWith(PAGE_URL) ? await readUiFile(packageRoot, new URL(url).pathname) : undefined;
    return file ? new Response(file.body, { headers: file.headers }) : new Response(null, { status: 404 });
  });
  offline.webRequest.onBeforeRequest(({ url }, decide) => {
    decide({ cancel: ![PAGE_URL, `blob:${PAGE_URL}`, DEVTOOLS_URL].some((start) => url.startsWith(start)) });
  });
  offline.setPermissionRequestHandler((_contents, _permission, decide) => decide(false));
  offline.setPermissionCheckHandler(() => false);
  // The spell checker would download its dictionaries.
  offline.setSpellCheckerEnabled(false);
  offline.setSpellCheckerLanguages([]);
  return offline;
}
