export interface HostOptions {
  /** Runs a script and gives its value. `url` is the name that its frames should have in a stack. */
  evaluate?(code: string, url: string): unknown;
  /**
   * Says that the realm runs no game. Module instances then use its real global object, and what each adds or patches
   * is swapped out when another runs. Every ambient call during an async `setup` may be taken for the simulation's.
   */
  isolateGlobals?: boolean;
  /** Called as each step begins, so that a watchdog can tell slow steps from an endless one. */
  onStep?(): void;
  /** The npm packages that are the game's own code, so that analyses name lines in them. `@scope/*` takes a whole scope. */
  ownPackages?: readonly string[];
}

let host: HostOptions = {};

/** Configures how bundles are run in this JS realm. */
export function configureHost(options: HostOptions): void {
  host = { ...host, ...options };
}

/** Whether nothing but Retick and the simulations that it loads runs in this realm. */
export const runsNoGame = (): boolean => host.isolateGlobals ?? false;

export const ownPackages = (): readonly string[] => host.ownPackages ?? [];

export function announceStep(): void {
  host.onStep?.();
}

/** Takes the place of `evaluateScript` for bundles while it is set, as it is in an analysis that needs call sites. */
export const bundleEvaluation: { evaluate?: typeof evaluateScript } = {};

export function evaluateScript(code: string, url: string): unknown {
  return host.evaluate ? host.evaluate(code, url) : (0, eval)(`${code}\n//# sourceURL=${url}`);
}
