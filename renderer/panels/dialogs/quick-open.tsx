import { Command, defaultFilter } from "cmdk";
import { useState, type ReactNode } from "react";
import { baseName } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { session, useActiveRun } from "../../session.ts";
import { Modal } from "./dialog.tsx";

const MAX_LISTED_FILES = 60;

/** A match in the file's own name counts for more than one in its folders. */
function filesLike(files: string[], name: string): string[] {
  if (name === "") return files;
  return files
    .map((file) => ({ file, score: 2 * defaultFilter(baseName(file), name) + defaultFilter(file, name) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ file }) => file);
}

export function QuickOpen(): ReactNode {
  const run = useActiveRun();
  const { value: files = [] } = useWorkerQuery(run.reader, "sourceFiles", { replay: run.source.ref });
  const [search, setSearch] = useState("");
  const [name, lineText] = search.trim().split(":");
  const line = Number.parseInt(lineText) || undefined;
  const openFile = session.source.state.open?.file;
  const listed = name === "" && line && openFile ? [openFile] : filesLike(files, name);

  function open(file: string): void {
    session.dialogs.close();
    if (line) session.source.show({ file, line });
    else session.source.look({ file });
    session.source.requestFocus("code");
  }

  return (
    <Modal label="Open a source file" className="palette">
      <Command label="Open a source file" shouldFilter={false} loop>
        <Command.Input
          placeholder="Type a file name, or name:line"
          value={search}
          onValueChange={setSearch}
        />
        <Command.List label="Files">
          <Command.Empty>No file matches.</Command.Empty>
          {listed.slice(0, MAX_LISTED_FILES).map((file) => (
            <Command.Item key={file} value={file} onSelect={() => open(file)}>
              {baseName(file) + (line ? `:${line}` : "")}
              <span className="dim ellipsis">{file.slice(0, -baseName(file).length)}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
