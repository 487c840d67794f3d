import { Info, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { session, usePart } from "../session.ts";
import { Button } from "../widgets/button.tsx";
import { Prose } from "../widgets/prose.tsx";

export function Toasts(): ReactNode {
  const toasts = usePart(session.toasts, (state) => state.toasts);
  return (
    <div className="toasts">
      {toasts.map(({ id, tone, text }) => (
        <div key={id} className={`toast toast-${tone}`} role={tone === "error" ? "alert" : "status"}>
          {tone === "error" ? <TriangleAlert size={15} aria-hidden /> : <Info size={15} aria-hidden />}
          <p>
            <Prose text={text} />
          </p>
          <Button icon={X} label="Dismiss" onClick={() => session.toasts.dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
