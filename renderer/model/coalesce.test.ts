import { expect, test, vi } from "vitest";
import { coalesce } from "./coalesce.ts";

test("of the requests made while one runs, only the last is served", async () => {
  const served: number[] = [];
  let wanted = 0;
  let finish = (): void => undefined;
  const request = coalesce(() => {
    served.push(wanted);
    return new Promise((resolve) => (finish = resolve));
  });
  request();
  await vi.waitFor(() => expect(served).toEqual([0]));
  for (; wanted < 99; wanted++) request();
  finish();
  await vi.waitFor(() => expect(served).toEqual([0, 99]));
});
