import type { ReactNode } from "react";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { JobList } from "../shared/job-list.tsx";
import { Field, FormDialog } from "./dialog.tsx";
import { useSubmission } from "./use-submission.ts";

export function RecordDialog(): ReactNode {
  const built = usePart(session.maker, (state) => state.toRecord);
  const { busy, error, submit } = useSubmission();
  if (!built) return null;
  const actions = (
    <>
      {busy && <JobList />}
      <Button type="submit" tone="primary">
        Record
      </Button>
    </>
  );
  function onSubmit({ seed, ticks, config, states }: Record<string, string>): void {
    if (built)
      submit((signal) =>
        session.maker.record(
          built,
          { seed, tickCount: Number(ticks), config, allStates: Boolean(states) },
          signal,
        ),
      );
  }
  return (
    <FormDialog title={`Record a run of ${built.name}`} actions={actions} error={error} onSubmit={onSubmit}>
      <div className="field-pair">
        <Field label="Ticks">
          <input name="ticks" type="number" required min={1} defaultValue={600} />
        </Field>
        <Field label="Seed">
          <input name="seed" required defaultValue="1" autoComplete="off" />
        </Field>
      </div>
      <Field label="Config" hint="Enter the config as JSON. The inputs come from the simulation's bot.">
        <textarea name="config" className="mono" rows={3} spellCheck={false} defaultValue="{}" />
      </Field>
      <label className="check">
        <input name="states" type="checkbox" /> Keep the state of every tick
      </label>
    </FormDialog>
  );
}
