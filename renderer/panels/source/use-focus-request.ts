import { useEffect, useEffectEvent } from "react";
import type { SourceControl } from "../../model/source.ts";
import { session, usePart } from "../../session.ts";

/** Calls `focus` when a command asks for this control, which may be before it is mounted or before its file is read. */
export function useFocusRequest(control: SourceControl, focus: () => void): void {
  const isAsked = usePart(
    session.source,
    ({ focus, place, open }) => focus === control && (!place || place.file === open?.file),
  );
  const take = useEffectEvent(() => {
    focus();
    session.source.requestFocus(undefined);
  });
  useEffect(() => void (isAsked && take()), [isAsked]);
}
