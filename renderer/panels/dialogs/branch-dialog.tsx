import { useState, type ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import type { ShownRun } from "../../model/runs.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { JobList } from "../shared/job-list.tsx";
import { Field, FormDialog } from "./dialog.tsx";
import { useSubmission } from "./use-submission.ts";

function BranchForm({ run, tick }: { run: ShownRun; tick: number }): ReactNode {
  const { lastTick, failure } = run.info;
  const [draft, setDraft] = useState<string>();
  const recorded = useWorkerQuery(run.reader, "inputJson", { tick });
  const { busy, error, submit } = useSubmission();
  const actions = (
    <>
      {busy && <JobList />}
      {/* The playhead stops before the tick that threw, which has no state. */}
      {failure && tick === lastTick && !busy && (
        <Button tone="outline" onClick={() => session.maker.editInput(run, failure.tick)}>
          Edit the input that threw, at tick {formatCount(failure.tick)}
        </Button>
      )}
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
      <Field label="Input" hint="Edit the input as JSON. The branch opens beside the original run.">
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
      <Field
        label="Use it through tick"
        hint={
          tick === failure?.tick
            ? "The step threw on this input, so the branch ends with it."
            : "Later ticks keep their recorded inputs."
        }
      >
        <input
          name="through"
          type="number"
          required
          min={tick}
          max={failure?.tick ?? lastTick}
          defaultValue={tick}
        />
      </Field>
    </FormDialog>
  );
}

export function BranchDialog(): ReactNode {
  const toEdit = usePart(session.maker, (state) => state.toEdit);
  return toEdit && <BranchForm key={toEdit.tick} {...toEdit} />;
}
