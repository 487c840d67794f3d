// `npm run api`, after a build: adds what is new to the report of the public API. It never drops a line.
import { writeFileSync } from "node:fs";
import { compareWithReport, REPORT_FILE } from "./report.ts";

const { current, added, removed } = compareWithReport();
if (removed.length > 0) {
  console.error(`These are released, and are gone or changed:\n\n${removed.join("\n")}\n`);
  console.error(
    `Put them back. If a changed one still accepts every old use, delete its line from ${REPORT_FILE}.`,
  );
  process.exit(1);
}
writeFileSync(REPORT_FILE, `${current.join("\n")}\n`);
console.log(`Added ${added.length} lines.`);
