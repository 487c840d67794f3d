import type { ReactNode } from "react";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { JobList } from "../shared/job-list.tsx";
import { Field, FormDialog } from "./dialog.tsx";
import { useSubmission } from "./use-submission.ts";

export function UntilDialog(): ReactNode {
  const { busy, error, submit } = useSubmission();
  const last = usePart(session.queries, (state) => state.lastCondition);
  const actions = (
    <>
      {busy && <JobList />}
      <Button type="submit" tone="primary">
        Run forward
      </Button>
      <Button type="submit" tone="outline" name="direction" value="backward">
        Run backward
      </Button>
    </>
  );
  function onSubmit({ condition, direction }: Record<string, string>): void {
    submit((signal) => session.queries.runUntil(condition, direction === "backward", signal));
  }
  const hint = (
    <>
      A JavaScript expression that can use <code>state</code>, <code>input</code>, <code>events</code> and{" "}
      <code>tick</code>, such as <code>units[id=42].hp &lt; 10</code>. If your state has a field with one of
      those names, write <code>$</code>, <code>$input</code>, <code>$events</code> or <code>$tick</code>{" "}
      instead.
    </>
  );
  return (
    <FormDialog title="Run until a condition is true" actions={actions} error={error} onSubmit={onSubmit}>
      <Field label="Condition" hint={hint}>
        <input
          name="condition"
          className="mono"
          required
          autoComplete="off"
          spellCheck={false}
          defaultValue={last}
        />
      </Field>
    </FormDialog>
  );
}
