import { Plus } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { loggedKey, placeOf } from "../../model/log-lines.ts";
import { logKey } from "../../model/notes.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { StoredLogLine } from "../../model/settings.ts";
import type { SourcePlace } from "../../model/source.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Prose } from "../../widgets/prose.tsx";
import { LoggedValues, LogLineTools, remarkOn, titleOf } from "../shared/log-line-row.tsx";
import { useFocusRequest } from "./use-focus-request.ts";

function LogRow({ run, log }: { run: ShownRun; log: StoredLogLine }): ReactNode {
  const remark = usePart(session.logLines, (all) => remarkOn(all[loggedKey(run, log)]));
  return (
    <li aria-label={titleOf(log)}>
      <div className="line-log mono">
        <b className="ellipsis" title={titleOf(log)}>
          {titleOf(log)}
        </b>
        <LoggedValues run={run} log={log} />
        <LogLineTools log={log} />
      </div>
      {remark && (
        <p className="source-note source-warning">
          <Prose text={remark} />
        </p>
      )}
    </li>
  );
}

interface LineBarProps {
  run: ShownRun;
  place: SourcePlace;
  lineText: string | undefined;
  /** The log lines that it has. */
  logs: StoredLogLine[];
}

/** Under the code: the selected line's logs, and the fields for a new one and for the line's condition. */
export function LineBar({ run, place, lineText, logs }: LineBarProps): ReactNode {
  const [expression, setExpression] = useState("");
  const [condition, setCondition] = useState(session.lineHits.state.condition);
  const [error, setError] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  useFocusRequest("log", () => field.current?.focus());

  async function submit(): Promise<void> {
    session.lineHits.setCondition(condition);
    setError(undefined);
    if (!expression.trim()) return;
    setExpression("");
    const log = { ...place, lineText, expression: expression.trim(), condition: condition.trim() };
    const refusal = await session.logLines.add(log);
    if (refusal === undefined) return;
    setError(refusal);
    setExpression((typed) => typed || expression);
  }

  return (
    <div className="line-bar">
      {logs.length > 0 && (
        <ul aria-label="Log lines">
          {logs.map((log) => (
            <LogRow key={logKey(log)} run={run} log={log} />
          ))}
        </ul>
      )}
      {error && (
        <p role="alert" className="source-note danger">
          <Prose text={error} />
        </p>
      )}
      <form
        className="toolbar"
        aria-label={`Line ${placeOf(place)}`}
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <span className="dim">Log</span>
        <input
          ref={field}
          className="mono grow"
          aria-label="Expression to log"
          placeholder={`An expression to evaluate at line ${place.line}`}
          spellCheck={false}
          autoComplete="off"
          value={expression}
          onFocus={() => session.logLines.prepare(run, place)}
          onChange={(event) => setExpression(event.target.value)}
        />
        <span className="dim">if</span>
        <input
          className="mono line-condition"
          aria-label="Condition of the line"
          placeholder="A condition"
          title="The condition applies to a new log line, and to stepping through hits"
          spellCheck={false}
          autoComplete="off"
          value={condition}
          onChange={(event) => setCondition(event.target.value)}
          onBlur={() => session.lineHits.setCondition(condition)}
        />
        <Button type="submit" icon={Plus} label="Add the log line" />
      </form>
    </div>
  );
}
