import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./prose.tsx";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  tone?: "error";
  actions?: ReactNode;
  children?: ReactNode;
}

/** Fills a panel that has nothing else to show, and says why. */
export function Empty({ icon: Icon, title, tone, actions, children }: EmptyProps): ReactNode {
  return (
    <div className={`empty ${tone ? "empty-error" : ""}`} role={tone && "alert"}>
      <strong>
        <Icon size={16} className={Icon === LoaderCircle ? "spin" : undefined} aria-hidden />
        {title}
      </strong>
      {children && <p>{typeof children === "string" ? <Prose text={children} /> : children}</p>}
      {actions && <div className="actions">{actions}</div>}
    </div>
  );
}

export const Loading = ({ title }: { title: string }): ReactNode => (
  <Empty icon={LoaderCircle} title={title} />
);
