import { useRef, type ReactNode } from "react";
import { baseName, plural } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import type { ShownRun } from "../../model/runs.ts";
import { session, usePart } from "../../session.ts";
import { RowList } from "../../widgets/row-list.tsx";
import { useFocusRequest } from "./use-focus-request.ts";

interface Place {
  file: string;
  /** Of a match, with its excerpt. */
  line?: number;
  text?: string;
}

const ignore = (): void => undefined;

function Places({
  label,
  places,
  activeIndex,
}: {
  label: string;
  places: Place[];
  activeIndex: number;
}): ReactNode {
  const show = ({ file, line }: Place): void =>
    line ? session.source.show({ file, line }) : session.source.look({ file });
  return (
    <RowList
      role="tree"
      aria-label={label}
      page={{ total: places.length, start: 0, rows: places }}
      activeIndex={activeIndex < 0 ? undefined : activeIndex}
      revealKey={activeIndex}
      onWindow={ignore}
      onMove={show}
    >
      {(place, rowProps, index) => (
        <div key={index} {...rowProps} title={place.file} onClick={() => show(place)}>
          <span className="source-name ellipsis">
            {baseName(place.file) + (place.text ? `:${place.line}` : "")}
          </span>
          <span className="dim ellipsis">
            {place.text ?? place.file.slice(0, -baseName(place.file).length).replace("node_modules/", "")}
          </span>
        </div>
      )}
    </RowList>
  );
}

/** The run's files, or the lines that a search has found in them. */
export function FileList({ run, files }: { run: ShownRun; files: string[] }): ReactNode {
  const text = usePart(session.source, (state) => state.searchText);
  const place = usePart(session.source, (state) => state.place);
  const openFile = usePart(session.source, (state) => state.open?.file);
  const { value: found } = useWorkerQuery(text === "" ? undefined : run.reader, "searchSource", {
    replay: run.source.ref,
    text,
  });
  const isAskedFor = usePart(session.source, (state) => state.focus === "search");
  const field = useRef<HTMLInputElement>(null);
  useFocusRequest("search", () => field.current?.select());
  const matches = found?.matches ?? [];
  const matchIndex = matches.findIndex(({ file, line }) => file === place?.file && line === place.line);
  return (
    <div className="panel source-files" data-searching={text !== "" || isAskedFor}>
      <div className="toolbar">
        <input
          ref={field}
          className="grow"
          aria-label="Search the source"
          placeholder="Search the source"
          spellCheck={false}
          value={text}
          onChange={(event) => session.source.search(event.target.value)}
          onKeyDown={({ key, shiftKey }) => {
            const index = shiftKey ? Math.max(0, matchIndex) - 1 : (matchIndex + 1) % matches.length;
            if (key === "Enter" && matches.length > 0) session.source.show(matches.at(index)!);
          }}
        />
      </div>
      {found && (
        <p className="dim source-note" role="status">
          {found.count > matches.length && `The first ${matches.length} of `}
          {plural(found.count, "line")}
          {found.unsearchedCount > 0 &&
            `; ${plural(found.unsearchedCount, "file")} without source not searched`}
        </p>
      )}
      {matches.length > 0 && <Places label="Matches" places={matches} activeIndex={matchIndex} />}
      {!found && (
        <Places
          label="Files"
          places={files.map((file) => ({ file }))}
          activeIndex={files.indexOf(openFile ?? "")}
        />
      )}
    </div>
  );
}
