import type { ReactNode } from "react";
import type { ValueText } from "../protocol/views.ts";

/**
 * A narrow column may cut a number's digits, but never its exponent. This is a plain function, since a component in
 * each row would add to the cost of every step.
 */
function cuttable(text: string, className: string): ReactNode {
  const [, digits = text, exponent] = /^([-\d.]*)(e[+-]\d+)$/.exec(text) ?? [];
  return (
    <>
      <span className={className}>{digits}</span>
      {exponent}
    </>
  );
}

export function Value({ value }: { value: ValueText }): ReactNode {
  return (
    <span className="value" data-kind={value.kind} title={value.text}>
      {cuttable(value.text, "value-cut")}
    </span>
  );
}

/** A shared start that is shorter than this is never cut. */
const LEAST_SHARED_LENGTH = 6;

/** One side of a change. In a narrow column, the start that both sides share is cut, so that the difference shows. */
export function SideValue({ text, other = "" }: { text: string; other?: string }): ReactNode {
  let shared = 0;
  while (shared < text.length && text[shared] === other[shared]) shared++;
  if (shared < LEAST_SHARED_LENGTH) shared = 0;
  return (
    <span className="value" title={text}>
      {shared > 0 && <span className="value-shared">{text.slice(0, shared)}</span>}
      {cuttable(text.slice(shared), shared > 0 ? "value-cut value-differing" : "value-cut")}
    </span>
  );
}
