import type { LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes, MouseEvent, ReactNode } from "react";

export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  tone?: "plain" | "outline" | "primary";
}

/** A click leaves the focus off the button, so that Space and the arrows go on driving the timeline. */
export function keepFocusAway(event: MouseEvent): void {
  event.preventDefault();
  const focused = document.activeElement;
  if (focused instanceof HTMLInputElement && !focused.closest("dialog, form")?.contains(event.currentTarget))
    focused.blur();
}

export function Button({
  icon: Icon,
  label,
  tone = "plain",
  className = "",
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button button-${tone} ${children ? "" : "button-icon"} ${className}`}
      aria-label={label}
      title={label}
      onMouseDown={keepFocusAway}
      {...rest}
    >
      {Icon && <Icon size={14} aria-hidden />}
      {children}
    </button>
  );
}
