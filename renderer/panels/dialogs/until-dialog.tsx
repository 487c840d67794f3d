import type { ReactNode } from "react";
import { create } from "zustand";
import { runUntil } from "../../session/search-ticks.ts";
import { Button } from "../../widgets/button.tsx";
import { Field, FormDialog } from "../../widgets/dialog.tsx";
import { JobList } from "../timeline/job-list.tsx";
import { useSubmission } from "./use-submission.ts";

const useLastCondition = create(() => ({ condition: "" }));

export function UntilDialog(): ReactNode {
  const { busy, error, submit } = useSubmission();
  const last = useLastCondition((state) => state.condition);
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
    useLastCondition.setState({ condition });
    submit((signal) => runUntil(condition, direction === "backward", signal));
  }
  const hint = (
    <>
      JavaScript over <code>state</code>, <code>input</code>, <code>events</code> and <code>tick</code>, such
      as <code>units[id=42].hp &lt; 10</code>.
    </>
  );
  return (
    <FormDialog title="Run until a condition holds" actions={actions} error={error} onSubmit={onSubmit}>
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
