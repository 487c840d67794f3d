import { escapeControlCharacters } from "../../state/text.ts";
import type { Change } from "../change.ts";
import { describeChange } from "../describe-change.ts";
import { summaryOfLarge } from "../summary.ts";
import { escapeHtml } from "./escape.ts";
import { STYLE } from "./html-style.ts";
import {
  isDoubtful,
  KIND_MARKS,
  STATUS_MEANINGS,
  summaryOf,
  type DiffReport,
  type DiffSide,
} from "./report.ts";

/** A browser takes minutes over a table much longer than this. */
const MAX_ROWS = 20_000;

const safe = (text: string): string => escapeHtml(escapeControlCharacters(text));

/** One page that loads nothing and runs nothing. */
export function exportHtml(report: DiffReport): string {
  const { a, b, changes } = report;
  const cutNotice = `This page lists the first ${MAX_ROWS} changes. An export as CSV or JSON has all ${changes.length}.`;
  const notices = changes.length > MAX_ROWS ? [...report.notices, cutNotice] : report.notices;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${safe(`${a.label} and ${b.label} at tick ${report.tick}`)}</title>
<style>${STYLE}</style>
</head>
<body>
<main>
<h1>${safe(summaryOf(report))}</h1>
<p class="dim">${countsOf(changes)}</p>
<div class="sides">${sideOf("a", a)}${sideOf("b", b)}</div>
${notices.map((notice) => `<p class="notice">${safe(notice)}</p>`).join("\n")}
${subtreesOf(changes)}${changes.length > 0 ? tableOf(changes.slice(0, MAX_ROWS)) : ""}
</main>
<footer class="dim">Exported by Retick. You can paste any of these paths into its command line.</footer>
</body>
</html>
`;
}

/** Puts a picture, given as a data URL, into the cards of A and of B on an exported page. */
export function addPictures(page: string, urls: readonly (string | undefined)[]): string {
  let side = 0;
  // All of the user's text is escaped, so these tags and this policy are the page's own.
  return page
    .replace("content=\"default-src 'none';", "$& img-src data:;")
    .replaceAll("</section>", (end) => {
      const [run, url] = ["AB"[side], urls[side++]];
      return url === undefined ? end : `<img src="${safe(url)}" alt="Picture of ${run}">\n${end}`;
    });
}

function countsOf(changes: readonly Change[]): string {
  const counts = new Map<string, number>();
  for (const { kind } of changes) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return Array.from(counts, ([kind, count]) => `${kind} ${count}`).join(" · ");
}

function sideOf(run: "a" | "b", side: DiffSide): string {
  return `
<section class="side ${run}${isDoubtful(side) ? " doubtful" : ""}">
<h2><span>${run.toUpperCase()}</span> ${safe(side.label)}</h2>
<p class="dim">Tick ${safe(String(side.tick))} · <strong>${side.status}</strong>: ${STATUS_MEANINGS[side.status]}</p>
</section>`;
}

function subtreesOf(changes: readonly Change[]): string {
  const rows = summaryOfLarge(changes)?.map(
    ({ path, count }) => `<tr><td>${count}</td><td>${safe(path)}</td></tr>`,
  );
  if (!rows) return "";
  return `<table class="subtrees">
<thead><tr><th>Changes</th><th>Subtree</th></tr></thead>
<tbody>
${rows.join("\n")}
</tbody>
</table>
`;
}

function tableOf(changes: readonly Change[]): string {
  return `<table>
<thead><tr><th>Change</th><th>Path</th><th class="a">A</th><th class="b">B</th><th>Difference</th></tr></thead>
<tbody>
${changes.map(rowOf).join("\n")}
</tbody>
</table>`;
}

function rowOf(change: Change): string {
  const { a, b, detail } = describeChange(change);
  const { kind, path, pathInB } = change;
  const elsewhere = pathInB ? `<br><span class="dim">${safe(pathInB)} in B</span>` : "";
  const values = `<td class="a">${safe(a)}</td><td class="b">${safe(b)}</td><td class="dim">${safe(detail)}</td>`;
  return `<tr class="${kind}"><td>${safe(KIND_MARKS[kind])} ${kind}</td><td>${safe(path)}${elsewhere}</td>${values}</tr>`;
}
