import { readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { beginFile, outputAt, writeFileSafely } from "./safe-write.ts";

const scratch = new Scratch();

/** A command's three steps. After one has failed, the others do nothing. */
function writer(path, text) {
  let output, file;
  const result = { text, hasFailed: false };
  const steps = [
    () => (output = outputAt(path)),
    () => (file = beginFile(output)).write(Buffer.from(text)),
    () => (file.write(Buffer.from(text)), file.commit(), file.discard()),
  ];
  function step() {
    try {
      if (!result.hasFailed) steps.shift()();
    } catch (error) {
      expect(error.message).toContain("another program changed it");
      result.hasFailed = true;
      file?.discard();
    }
  }
  return { result, step };
}

describe.each([undefined, "", "old"])("two writers on a path that holds %j", (content) => {
  const orders = ["abaabb", "ababab", "ababba", "abbaab", "abbaba", "abbbaa", "aababb", "aabbab", "aabbba"];
  test.each(orders)("in the order %s, one succeeds and its file is there", (order) => {
    const folder = `${order}-${content}`;
    scratch.write(`${folder}/other`, "");
    if (content !== undefined) scratch.write(`${folder}/out`, content);
    const path = scratch.path(`${folder}/out`);
    const writers = { a: writer(path, "a"), b: writer(path, "b") };
    for (const name of order) writers[name].step();
    const successes = Object.values(writers).filter(({ result }) => !result.hasFailed);
    expect(successes.map(({ result }) => result.text.repeat(2))).toEqual([scratch.read(`${folder}/out`)]);
    expect(readdirSync(scratch.path(folder))).toEqual(["other", "out"]);
  });
});

test("a discarded file leaves the empty one that was there", () => {
  const file = beginFile(outputAt(scratch.write("empty", "")));
  file.write(Buffer.from("half"));
  file.discard();
  expect(scratch.read("empty")).toBe("");
});

test("a link whose target is yet to be made is written through", () => {
  symlinkSync("later", scratch.path("link"));
  writeFileSafely(scratch.path("link"), "text");
  expect(scratch.read("later")).toBe("text");
});
