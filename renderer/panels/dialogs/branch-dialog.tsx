import { useState, type ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { clamp } from "../../numbers.ts";
import { session } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { JobList } from "../shared/job-list.tsx";
import { Field, FormDialog } from "./dialog.tsx";
import { useSubmission } from "./use-submission.ts";

export function BranchDialog(): ReactNode {
  const [run] = useState(session.selection.activeRun);
  const { firstTick, lastTick } = run.info;
  const [tick] = useState(() => clamp(session.playback.tick, firstTick + 1, lastTick));
  const [draft, setDraft] = useState<string>();
  const recorded = useWorkerQuery(run.reader, "inputJson", { tick });
  const { busy, error, submit } = useSubmission();
  const actions = (
    <>
      {busy && <JobList />}
      <Button type="submit" tone="primary">
        Branch
      </Button>
    </>
  );
  function onSubmit({ input, through }: Record<string, string>): void {
    submit((signal) =>
      session.maker.branch(run, { firstTick: tick, lastTick: Number(through) }, input, signal),
    );
  }
  return (
    <FormDialog
      title={`Branch ${run.name} at tick ${formatCount(tick)}`}
      actions={actions}
      error={error ?? recorded.error}
      onSubmit={onSubmit}
    >
      <Field label="Input" hint="As JSON. The branch opens beside the original.">
        <textarea
          name="input"
          className="mono"
          rows={9}
          required
          spellCheck={false}
          readOnly={recorded.value === undefined}
          value={draft ?? recorded.value ?? ""}
          onChange={(event) => setDraft(event.target.value)}
        />
      </Field>
      <Field label="Hold it through tick" hint="Later ticks keep their recorded inputs.">
        <input name="through" type="number" required min={tick} max={lastTick} defaultValue={tick} />
      </Field>
    </FormDialog>
  );
}
