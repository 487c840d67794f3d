import { useState, type ReactNode } from "react";
import { messageOf } from "retick";
import { saveRun } from "../../session/save.ts";
import type { UnsavedQuestion } from "../../session/unsaved.ts";
import { Button } from "../../widgets/button.tsx";
import { FormDialog } from "../../widgets/dialog.tsx";

export function UnsavedDialog({ run, answer }: UnsavedQuestion): ReactNode {
  const [error, setError] = useState<string>();
  const actions = (
    <>
      <Button type="submit" tone="primary">
        Save…
      </Button>
      <Button tone="outline" onClick={() => answer(true)}>
        Discard
      </Button>
    </>
  );
  function onSubmit(): void {
    saveRun(run).then(
      (isSaved) => isSaved && answer(true),
      (thrown) => setError(messageOf(thrown)),
    );
  }
  return (
    <FormDialog
      title={`Save ${run.name}?`}
      actions={actions}
      error={error}
      onSubmit={onSubmit}
      onCancel={() => answer(false)}
    >
      <p>This run is about to be closed, and it is only in memory.</p>
    </FormDialog>
  );
}
