// The build puts this at the top of worker.js. The worker's content policy shuts off the network; this takes
// away what a policy cannot: storage, and channels to other pages. A worker has no other realm to get them from.

const REMOVED =
  /^(indexedDB|caches|cookieStore|navigator|BroadcastChannel|Notification|(Shared)?Worker|webkit.*)$/;

const { userAgent, platform, language, languages, hardwareConcurrency } = navigator;

for (let scope: object | null = globalThis; scope; scope = Reflect.getPrototypeOf(scope)) {
  for (const name of Object.getOwnPropertyNames(scope)) {
    if (REMOVED.test(name)) Reflect.deleteProperty(scope, name);
  }
}

// Libraries read these on import. The real navigator also leads to files, locks and devices.
Object.assign(globalThis, { navigator: { userAgent, platform, language, languages, hardwareConcurrency } });

export {};
