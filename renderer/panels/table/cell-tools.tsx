import { useState, type ReactNode } from "react";
import { MAX_CELLS_IN_LINE } from "../../protocol/table.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";

const FORMAT_NAMES = { grid: "Grid", hex: "Hex", rows: "Rows" } as const;

function WidthField({ width }: { width: number }): ReactNode {
  // What is being typed may not be a width yet.
  const [text, setText] = useState<string>();
  return (
    <label>
      Width
      <input
        type="number"
        min={1}
        max={MAX_CELLS_IN_LINE}
        required
        title={`Cells in a line, from 1 to ${MAX_CELLS_IN_LINE}`}
        value={text ?? width}
        onChange={({ target }) => {
          setText(target.value);
          if (target.validity.valid) session.table.setWidth(target.valueAsNumber);
        }}
        onBlur={() => setText(undefined)}
      />
    </label>
  );
}

/** How a typed array is laid out. */
export function CellTools(): ReactNode {
  const format = usePart(session.table, (state) => state.format);
  const width = usePart(session.table, () => session.table.width);
  return (
    <div className="cell-tools" role="group" aria-label="Layout of the cells">
      {format !== "rows" && <WidthField width={width} />}
      {(["grid", "hex", "rows"] as const).map((choice) => (
        <Button key={choice} aria-pressed={choice === format} onClick={() => session.table.setFormat(choice)}>
          {FORMAT_NAMES[choice]}
        </Button>
      ))}
    </div>
  );
}
