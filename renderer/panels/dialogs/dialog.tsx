import { useLayoutEffect, useRef, type MouseEvent, type ReactNode } from "react";
import { session } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Prose } from "../../widgets/prose.tsx";

const closeDialog = (): void => session.dialogs.close();

interface ModalProps {
  label: string;
  className?: string;
  onCancel?(): void;
  children: ReactNode;
}

/** A press on the dialog's own scrollbar has the same target as one on the backdrop. */
function isOnBackdrop({ target, currentTarget, clientX, clientY }: MouseEvent): boolean {
  const { left, right, top, bottom } = currentTarget.getBoundingClientRect();
  return target === currentTarget && (clientX < left || clientX > right || clientY < top || clientY > bottom);
}

export function Modal({ label, className = "", onCancel = closeDialog, children }: ModalProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    const field = dialog?.querySelector<HTMLElement>("input, textarea");
    field?.focus();
    if (field instanceof HTMLInputElement) field.select();
    // Closing, unlike removal, returns the focus to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      aria-label={label}
      onCancel={onCancel}
      onMouseDown={(event) => isOnBackdrop(event) && onCancel()}
    >
      {children}
    </dialog>
  );
}

interface FormDialogProps {
  title: string;
  /** The buttons that submit. */
  actions: ReactNode;
  error?: string;
  /** Gets the fields' texts, and the name and value of the button that was pressed. */
  onSubmit(fields: Record<string, string>): void;
  onCancel?(): void;
  children: ReactNode;
}

export function FormDialog({
  title,
  actions,
  error,
  onSubmit,
  onCancel = closeDialog,
  children,
}: FormDialogProps): ReactNode {
  return (
    <Modal label={title} onCancel={onCancel}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const fields = new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter);
          onSubmit(Object.fromEntries(fields) as Record<string, string>);
        }}
        onKeyDown={(event) =>
          event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
        }
      >
        <h2>{title}</h2>
        {children}
        {error && (
          <p role="alert" className="form-error">
            <Prose text={error} />
          </p>
        )}
        <div className="actions">
          {actions}
          <Button tone="outline" onClick={onCancel}>
            Cancel
          </Button>
        </div>
      </form>
    </Modal>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}
