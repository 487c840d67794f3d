import { Search } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { clamp } from "../../numbers.ts";
import { reveal } from "../../session/field.ts";
import { useActiveRun } from "../../stores/selection.ts";
import { useViews } from "../../stores/views.ts";
import { Value } from "../../widgets/value.tsx";

export function StateSearch(): ReactNode {
  const id = useId();
  const run = useActiveRun();
  const [text, setText] = useState("");
  const [focused, setFocused] = useState(false);
  const [wantedIndex, setIndex] = useState(0);
  const isOpen = focused && text.trim() !== "";
  const tick = useViews((state) => isOpen && state.views[run.id]?.frame.tick);
  const { value, error } = useWorkerQuery(isOpen ? run.player : undefined, "search", { text }, tick);
  const hits = value?.hits ?? [];
  const index = clamp(wantedIndex, 0, hits.length - 1);

  function choose(path: string): void {
    void reveal(path);
    document.querySelector<HTMLElement>("[role=tree]")?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setIndex(index + step);
      document.getElementById(`${id}${index + step}`)?.scrollIntoView({ block: "nearest" });
    }
    if (event.key === "Enter" && hits[index]) choose(hits[index].path);
  }

  const remark =
    error ??
    (!value
      ? "Searching…"
      : value.more
        ? "Only the first matches are listed."
        : !hits.length && "No key or value matches.");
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
                onClick={() => choose(hit.path)}
              >
                <span className="key">{hit.path}</span> <Value value={hit} />
              </div>
            ))}
          </div>
          {remark && <p role="status">{remark}</p>}
        </div>
      )}
    </div>
  );
}
