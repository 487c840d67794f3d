import type { LoaderContext } from "webpack";
import type { Edit } from "../plugin/expose-math.ts";

export type Loading = LoaderContext<unknown> & {
  /** The plugin sets it in the compilations that it works on. */
  retickEdit?(this: Loading, code: string, map: string | object | undefined): Promise<Edit | undefined>;
};

/** Runs after all of a module's other loaders. */
export default function retickLoader(this: Loading, code: string, map?: string): void {
  const done = this.async();
  Promise.resolve(this.retickEdit?.(code, map)).then(
    (edit) => (edit ? done(null, edit.code, JSON.parse(edit.map)) : done(null, code, map)),
    done,
  );
}
