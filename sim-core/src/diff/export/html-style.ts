export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fafbfc; --panel: #fff; --line: #dde1e6; --text: #1c2128; --dim: #59636e;
  --a: #0b62c4; --b: #a84a00; --good: #1a7335; --bad: #c01c28; --bad-back: #fdecec;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1b1f26; --line: #313842; --text: #e3e7ec; --dim: #9aa4b1;
    --a: #6cb2ff; --b: #ffab5e; --good: #6fd08c; --bad: #ff8b8b; --bad-back: #3a1d20;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 28px 24px; max-width: 1400px; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { margin: 0 0 2px; font-size: 20px; font-weight: 600; }
p { margin: 0; }
.dim { color: var(--dim); }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); gap: 12px; margin: 16px 0; }
.side, .notice, table { background: var(--panel); border: 1px solid var(--line); border-radius: 6px; }
.side { padding: 10px 14px; border-left: 3px solid var(--run); }
.side h2 { margin: 0; font-size: 14px; font-weight: 600; }
.a { --run: var(--a); }
.b { --run: var(--b); }
.side h2 span, th.a, th.b, td.a, td.b { color: var(--run); }
.side h2 span { margin-right: 6px; }
.side img { display: block; width: 100%; margin: 8px 0 4px; border-radius: 4px; }
.side strong { color: var(--good); }
.side.doubtful { background: var(--bad-back); }
.side.doubtful strong { color: var(--bad); }
.notice { margin-bottom: 12px; padding: 8px 14px; }
table { width: 100%; border-spacing: 0; table-layout: fixed; }
.subtrees { margin-bottom: 16px; }
th:first-child { width: 104px; }
th, td { padding: 5px 12px; text-align: left; vertical-align: top; }
th { position: sticky; top: 0; background: var(--panel); color: var(--dim); font-size: 12px; font-weight: 600; border-radius: 6px; }
td { border-top: 1px solid var(--line); font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace;  }
td:first-child { white-space: nowrap; color: var(--dim); }
.added td:first-child { color: var(--good); }
.removed td:first-child { color: var(--bad); }
tbody tr:hover { background: var(--page); }
footer { margin-top: 12px; font-size: 12px; }
`;
