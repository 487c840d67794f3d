import { formatValue, stringifyJson } from "../../state/json/stringify.ts";
import { isObject, kindOf } from "../../state/kinds.ts";
import { csvCell } from "./escape.ts";
import { partToJson } from "./json.ts";
import { needsRemark, type DiffReport } from "./report.ts";

const HEADER = "tick,path,kind,a,b,difference,ulps,note,status_a,status_b,notices";

export function exportCsv(report: DiffReport): string {
  const [textOfA, textOfB] = [cellWriter(report.a.state.data), cellWriter(report.b.state.data)];
  const rowOf = (cells: (string | number | bigint)[], index: number): string => {
    const notices = index === 0 ? report.notices.join(" ") : "";
    return [report.tick, ...cells, report.a.status, report.b.status, notices].map(csvCell).join(",");
  };
  const rows = report.changes.map(({ path, pathInB, kind, a, b, difference, ulps, note }, index) => {
    const values = [kind === "added" ? "" : textOfA(a), kind === "removed" ? "" : textOfB(b)];
    const remarks = [note, pathInB && `at ${pathInB} in B`].filter(Boolean);
    return rowOf([path, kind, ...values, difference ?? "", ulps ?? "", remarks.join("; ")], index);
  });
  if (rows.length === 0 && needsRemark(report)) rows.push(rowOf(["", "none", "", "", "", "", ""], 0));
  return `${[HEADER].concat(rows).join("\r\n")}\r\n`;
}

function cellWriter(data: unknown): (value: unknown) => string {
  const jsonOf = partToJson(data);
  return (value) =>
    isObject(value) && kindOf(value) !== "fixed" ? stringifyJson(jsonOf(value)) : formatValue(value);
}
