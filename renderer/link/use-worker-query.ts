import { useEffect, useRef, useState } from "react";
import { coalesce } from "./coalesce.ts";
import { failureOf, type ArgsOf, type Method, type ResultOf, type WorkerLink } from "./worker-link.ts";

interface Answer<Value> {
  value?: Value;
  error?: string;
}

/** Keeps the answer to the latest arguments, and asks again when `revision` changes. */
export function useWorkerQuery<Name extends Method>(
  link: WorkerLink | undefined,
  method: Name,
  args: ArgsOf<Name>,
  revision?: unknown,
): Answer<ResultOf<Name>> {
  const [answer, setAnswer] = useState<Answer<ResultOf<Name>> & { link?: WorkerLink }>({});
  const argsJson = JSON.stringify(args);
  const latestJson = useRef(argsJson);
  const ask = useRef<() => void>(undefined);

  useEffect(() => {
    if (!link) return;
    let current = true;
    ask.current = coalesce(async () => {
      const next = await link.call(method, JSON.parse(latestJson.current)).then(
        (value) => ({ value }),
        (error: unknown) => ({ error: failureOf(error).message }),
      );
      if (current) setAnswer({ ...next, link });
    });
    return () => {
      current = false;
      ask.current = undefined;
    };
  }, [link, method]);

  useEffect(() => {
    latestJson.current = argsJson;
    ask.current?.();
  }, [link, method, argsJson, revision]);

  return answer.link === link ? answer : {};
}
