import { escapeControls } from "../program/terminal.ts";
import { countOf, type Verdict } from "./verdict.ts";

/** XML 1.0 cannot hold controls, lone surrogates, U+FFFE or U+FFFF, even as references. */
function escapeXml(text: string): string {
  return escapeControls(text)
    .replace(/[\uFFFE\uFFFF]/g, "\uFFFD")
    .replace(/[<>&"'\n\r\t]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function testCaseOf({ file, status, message, seconds, notices = [] }: Verdict): string {
  const tag = status === "failed" ? "failure" : "error";
  const [firstLine] = message.split("\n");
  return [
    `    <testcase classname="retick.verify" name="${escapeXml(file)}" time="${seconds.toFixed(3)}">`,
    ...(status === "passed"
      ? []
      : [`      <${tag} message="${escapeXml(firstLine)}">${escapeXml(message)}</${tag}>`]),
    ...(notices.length === 0 ? [] : [`      <system-out>${escapeXml(notices.join("\n"))}</system-out>`]),
    "    </testcase>",
  ].join("\n");
}

export function junitReport(verdicts: readonly Verdict[]): string {
  const seconds = verdicts.reduce((sum, verdict) => sum + verdict.seconds, 0);
  const totals =
    `name="retick verify" tests="${verdicts.length}" failures="${countOf(verdicts, "failed")}" ` +
    `errors="${countOf(verdicts, "error")}" time="${seconds.toFixed(3)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...verdicts.map(testCaseOf),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
