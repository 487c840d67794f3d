import { startTransition, useEffect, useState, type ReactNode } from "react";

/** Mounts its children after its parent, so that a large screen is built in several short tasks. */
export function Later({ children }: { children: ReactNode }): ReactNode {
  const [isDue, setDue] = useState(false);
  useEffect(() => startTransition(() => setDue(true)), []);
  return isDue && children;
}
