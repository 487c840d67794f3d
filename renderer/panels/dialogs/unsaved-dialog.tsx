import { useState, type ReactNode } from "react";
import { describeFailure } from "../../model/remedies.ts";
import type { Run } from "../../model/runs.ts";
import { session } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { FormDialog } from "./dialog.tsx";

export function UnsavedDialog({ run }: { run: Run }): ReactNode {
  const [error, setError] = useState<string>();
  const actions = (
    <>
      <Button type="submit" tone="primary">
        Save…
      </Button>
      <Button tone="outline" onClick={() => session.dialogs.answer(run, true)}>
        Discard
      </Button>
    </>
  );
  function onSubmit(): void {
    session.runs.save(run).then(
      (isSaved) => isSaved && session.dialogs.answer(run, true),
      (thrown) => setError(describeFailure(thrown).message),
    );
  }
  return (
    <FormDialog
      title={`Save ${run.name}?`}
      actions={actions}
      error={error}
      onSubmit={onSubmit}
      onCancel={() => session.dialogs.answer(run, false)}
    >
      <p>This run is about to be closed. It exists only in memory, and will be lost unless you save it.</p>
    </FormDialog>
  );
}
