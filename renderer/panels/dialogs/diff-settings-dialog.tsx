import { useState, type ReactNode } from "react";
import { diffStates, messageOf } from "retick";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Field, FormDialog } from "./dialog.tsx";

const NO_STATE = { data: null, random: 0n };

export function DiffSettingsDialog(): ReactNode {
  const { tolerance, ignore } = usePart(session.notes, (state) => state.diffSettings);
  const [error, setError] = useState<string>();
  function onSubmit(fields: Record<string, string>): void {
    const paths = fields.ignore.split("\n").flatMap((line) => line.trim() || []);
    try {
      // A diff of two empty states throws if a path does not parse.
      diffStates(NO_STATE, NO_STATE, { ignore: paths });
    } catch (thrown) {
      return setError(messageOf(thrown));
    }
    session.notes.setDiffSettings({ tolerance: Number(fields.tolerance), ignore: paths });
    session.dialogs.close();
  }
  return (
    <FormDialog
      title="Diff settings"
      actions={
        <Button type="submit" tone="primary">
          Apply
        </Button>
      }
      error={error}
      onSubmit={onSubmit}
    >
      <Field label="Tolerance" hint="Numbers that differ by at most this much count as equal.">
        <input name="tolerance" type="number" min={0} step="any" defaultValue={tolerance} />
      </Field>
      <Field
        label="Ignored paths"
        hint={
          <>
            Enter one path per line, such as <code>units[*].sprite</code> or <code>$random</code>.
          </>
        }
      >
        <textarea
          name="ignore"
          className="mono"
          rows={4}
          spellCheck={false}
          defaultValue={ignore.join("\n")}
        />
      </Field>
    </FormDialog>
  );
}
