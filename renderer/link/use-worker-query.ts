import { useEffect, useRef, useState } from "react";
import { coalesce } from "../model/coalesce.ts";
import type { ArgsOf, Method, ResultOf, WorkerClient } from "../model/environment.ts";
import { describeFailure } from "../model/remedies.ts";

interface Answer<Value> {
  value?: Value;
  error?: string;
}

/** Keeps the answer to the latest arguments, and asks again when `revision` changes. */
export function useWorkerQuery<Name extends Method>(
  link: WorkerClient | undefined,
  method: Name,
  args: ArgsOf<Name>,
  revision?: unknown,
): Answer<ResultOf<Name>> {
  const [answer, setAnswer] = useState<Answer<ResultOf<Name>> & { link?: WorkerClient }>({});
  const argsJson = JSON.stringify(args);
  const latest = useRef<{ args: string; stale?: AbortSignal }>({ args: argsJson });
  const ask = useRef<() => void>(undefined);

  useEffect(() => {
    if (!link) return;
    let current = true;
    ask.current = coalesce(async () => {
      const { args: json, stale } = latest.current;
      try {
        const value = await link.call(method, JSON.parse(json), { signal: stale });
        if (current) setAnswer({ value, link });
      } catch (error) {
        const { code, message } = describeFailure(error);
        if (current && code !== "cancelled") setAnswer({ error: message, link });
      }
    });
    return () => {
      current = false;
      ask.current = undefined;
    };
  }, [link, method]);

  useEffect(() => {
    const replaced = new AbortController();
    latest.current = { args: argsJson, stale: replaced.signal };
    ask.current?.();
    return () => replaced.abort();
  }, [link, method, argsJson, revision]);

  return answer.link === link ? answer : {};
}
