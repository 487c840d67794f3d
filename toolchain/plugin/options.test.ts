import { expect, test, vi } from "vitest";
import { checkOptions } from "./options.ts";

test("a misspelt option is warned of, and a wrong `code` is refused", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  checkOptions({ simulation: "game.ts", sources: false, code: "external", builds: "b", ambient: "record" });
  expect(warn).not.toHaveBeenCalled();
  checkOptions({ source: false });
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/`source` is unknown.* sources, /)]]);
  expect(() => checkOptions({ code: "outside" })).toThrow(/`code` is "outside"\. Choose/);
});
