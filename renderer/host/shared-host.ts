import type { Reply, SharedMethods } from "../../host/protocol.ts";
import { FailureError } from "../protocol/failure.ts";
import type { BuiltSimulation, Host, Unsubscribe } from "./host.ts";
import type { LocalFiles } from "./local-files.ts";

export type Invoke<Methods> = <Method extends keyof Methods>(
  method: Method,
  ...args: Methods[Method] extends (...args: infer Args) => unknown ? Args : never
) => Promise<Methods[Method] extends (...args: never) => infer Result ? Result : never>;

export function valueOf<Value>(reply: Reply): Value {
  if ("error" in reply) throw new FailureError({ message: reply.error, remedyCode: reply.remedyCode });
  return reply.value as Value;
}

type SharedHost = Pick<Host, keyof Host & keyof SharedMethods>;

/** The part of a host that is the same on the desktop and in the browser. */
export function sharedHost(call: Invoke<SharedMethods>, local: LocalFiles): SharedHost {
  async function watch(
    method: "watchSimulation" | "watchView",
    listener: (built: BuiltSimulation) => void,
  ): Promise<Unsubscribe | undefined> {
    const watchId = await call(method);
    if (watchId === undefined) return undefined;
    let stopped = false;
    let last = { path: "", name: "" };
    const relayBuilds = async (): Promise<void> => {
      for (let built; (built = await call("nextBuild", watchId)) && !stopped; last = built) listener(built);
    };
    relayBuilds().catch(({ message }: Error) => {
      if (!stopped) listener({ path: last.path, name: last.name, error: message });
    });
    return () => {
      stopped = true;
      call("stopWatching", watchId).catch(() => {});
    };
  }

  return {
    launchRequest: () => call("launchRequest"),
    openKnown: (path) => call("openKnown", path),
    read: (fileId, byteOffset, byteLength) =>
      local.read(fileId, byteOffset, byteLength) ?? call("read", fileId, byteOffset, byteLength),
    close(fileId) {
      // A back end that has gone has closed its files.
      if (!local.close(fileId)) call("close", fileId).catch(() => {});
    },
    fileStatuses: (fileIds) => call("fileStatuses", fileIds),
    reopen: (fileId) => call("reopen", fileId),
    newRecordings: (folderId) => call("newRecordings", folderId),
    findBuild: (fileId, hash) => call("findBuild", fileId, hash),
    samples: () => call("samples"),
    recentFiles: () => call("recentFiles"),
    loadSetting: (key) => call("loadSetting", key),
    saveSetting: (key, value) => call("saveSetting", key, value),
    settingKeys: (prefix) => call("settingKeys", prefix),
    readAsset: (simulationPath, name) => call("readAsset", simulationPath, name),
    watchSimulation: (listener) => watch("watchSimulation", listener),
    watchView: (listener) => watch("watchView", listener),
  };
}
