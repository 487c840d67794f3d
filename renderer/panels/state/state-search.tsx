import { Search } from "lucide-react";
import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { clamp } from "../../numbers.ts";
import { session, usePart } from "../../session.ts";
import { unhashedMark } from "../../widgets/unhashed-mark.tsx";
import { Value } from "../../widgets/value.tsx";

export function StateSearch(): ReactNode {
  const id = useId();
  const [text, setText] = useState("");
  const [focused, setFocused] = useState(false);
  const [wantedIndex, setIndex] = useState(0);
  const isOpen = focused && text.trim() !== "";
  const { result, error, isSearching } = usePart(session.search);
  const hits = result?.hits ?? [];
  const index = clamp(wantedIndex, 0, hits.length - 1);
  useEffect(() => {
    session.search.setText(isOpen ? text : "");
  }, [isOpen, text]);

  function focusTree(): void {
    document.querySelectorAll<HTMLElement>("[role=tree]")[session.selection.state.runIndex]?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setIndex(index + step);
      document.getElementById(`${id}${index + step}`)?.scrollIntoView({ block: "nearest" });
    }
    if (event.key === "Enter") void session.search.choose(index).then((isChosen) => isChosen && focusTree());
  }

  const onHits = result?.more
    ? "Only the first matches are listed."
    : !hits.length &&
      "No key or value matches. Values that are not hashed are searched only while they are expanded.";
  const remark = isSearching && hits.length === 0 ? "Searching…" : (error ?? (result && onHits));
  return (
    <div className="search">
      <Search size={13} aria-hidden />
      <input
        id="state-search"
        role="combobox"
        aria-label="Search the state"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={isOpen && hits[index] ? `${id}${index}` : undefined}
        placeholder="Search keys and values"
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={(event) => (setText(event.target.value), setIndex(0))}
        onFocus={(event) => (setFocused(true), event.target.select())}
        onBlur={() => setFocused(false)}
        onKeyDown={onKeyDown}
      />
      {isOpen && (
        <div className="menu search-results" onMouseDown={(event) => event.preventDefault()}>
          <div id={id} role="listbox" aria-label="Matches" className="mono">
            {hits.map((hit, position) => (
              <div
                key={hit.path}
                id={`${id}${position}`}
                role="option"
                aria-selected={position === index}
                onClick={() => (session.selection.reveal(hit.path), focusTree())}
              >
                <span className="key">{hit.path}</span> <Value value={hit} />
                {hit.unhashed && unhashedMark()}
              </div>
            ))}
          </div>
          {remark && <p role="status">{remark}</p>}
        </div>
      )}
    </div>
  );
}
