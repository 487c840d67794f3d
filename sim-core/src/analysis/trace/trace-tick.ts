import { exposedCodeOf } from "../../instrument/exposed-code.ts";
import type { Site } from "../../instrument/probes/sites.ts";
import { type Reproduction, startsOf } from "../../replay/engine/reproduction.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { AmbientHandler } from "../../simulation/ambient/handler.ts";
import type { AmbientPhase } from "../../simulation/ambient/portable.ts";
import type { StepContext } from "../../simulation/definition.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { PathSegment } from "../../state/index.ts";
import { type Place, placesAlong, rootOf } from "./places.ts";
import type { Recording, RecordingOptions } from "./recording.ts";
import { type TracedCode, tracedCodeOf } from "./traced-code.ts";

export interface TraceOptions extends RecordingOptions {
  /** Runs the code on which private fields and variables have paths. */
  heap?: boolean;
  /** Called as the step is about to begin. `init` has no machine yet. */
  onBegin?(context: StepContext, machine: Machine | undefined): void;
}

/** The trace of one tick. That of tick 0 covers `setup` and `init`. */
export class TickTrace {
  readonly traced: TracedCode;
  readonly tick: number;
  recording!: Recording;
  context!: StepContext;
  /** Before the step, and after it once the trace has ended. */
  machine!: Machine;
  /** Later events are of hooks that only look, such as `inspect`. */
  endIndex = Infinity;
  private readonly options: TraceOptions;
  /** By site. It is not kept with the code, since the user may name other packages as their own at any time. */
  private readonly inUserCode: (boolean | undefined)[];
  private shown: Place | undefined;

  constructor(traced: TracedCode, tick: number, options: TraceOptions) {
    this.traced = traced;
    this.tick = tick;
    this.options = options;
    this.inUserCode = new Array(traced.tracer.probes.sites.length);
  }

  get hasEnded(): boolean {
    return this.endIndex < Infinity;
  }

  isInUserCode(site: Site): boolean {
    return (this.inUserCode[site.id] ??= this.traced.isInUserCode(site));
  }

  /** For the run's `intercept`. */
  readonly intercept = (handler: AmbientHandler, phase: AmbientPhase): AmbientHandler => {
    if (phase !== this.tick && !(phase === "setup" && this.tick === 0)) return handler;
    const { tracer } = this.traced;
    if (phase === "setup") this.recording = tracer.start(this.options);
    return {
      math: (name, args) => (this.recording?.noteSource("math", `Math.${name}`), handler.math(name, args)),
      read: (request) => (this.recording?.noteSource("ambient", request.name), handler.read(request)),
      hasValueFor: handler.hasValueFor?.bind(handler),
      onContext: (context) => this.begin(context as StepContext),
    };
  };

  /** For the run's `onTick`. */
  readonly onTick = ({ machine }: Resimulation): void => {
    this.machine = machine;
    if (machine.tick !== this.tick || !this.context) return;
    this.traced.tracer.stop();
    this.endIndex = this.recording.log.count;
  };

  /** The places along a path after the tick. What `inspect` and `save` read for it joins the trace. */
  placesAlong(segments: readonly PathSegment[]): Place[] {
    const { machine, traced } = this;
    const [root, rest] = rootOf(
      segments,
      machine,
      () => (this.shown ??= this.look(() => machine.shownData(), machine.state)),
    );
    const save = (object: object): Place | undefined => {
      for (const entry of Object.values(machine.simulation.classes ?? {}))
        if (typeof entry !== "function" && object instanceof entry.class)
          return this.look(() => machine.observe(() => entry.save(object as never)), object);
      return undefined;
    };
    return placesAlong(root, rest, machine, traced, save);
  }

  private begin(context: StepContext): void {
    const { tracer } = this.traced;
    const machine = this.tick > 0 ? this.machine : undefined;
    this.context = context;
    this.options.onBegin?.(context, machine);
    if (machine || !this.recording || tracer.recording !== this.recording)
      this.recording = tracer.start(this.options);
    this.recording.calls.hookArguments = machine ? [machine.state, context] : [context];
  }

  private look(hook: () => unknown, argument: unknown): Place {
    const { calls } = this.recording;
    const { tracer } = this.traced;
    const stepResult = calls.hookResult;
    calls.hookArguments = [argument];
    tracer.resume(this.recording);
    try {
      const value = hook();
      return {
        value,
        event:
          calls.hookResult === stepResult &&
          Object.is(value, this.machine.state) &&
          stepResult?.value !== value
            ? undefined
            : calls.hookResult,
      };
    } finally {
      tracer.stop();
      calls.hookResult = stepResult;
    }
  }
}

/** Runs a tick again with probes. It gives nothing unless the tick comes out as it did without them. */
export async function traceTick(
  reproduction: Reproduction,
  work: WorkOptions,
  options: TraceOptions = {},
): Promise<TickTrace | undefined> {
  const { engine, script, tick, result } = reproduction;
  const { bundle } = reproduction.code;
  if (!bundle) return undefined;
  const traced = tracedCodeOf(bundle);
  for (const from of startsOf(reproduction)) {
    const trace = new TickTrace(traced, tick, options);
    const { intercept, onTick } = trace;
    // A start by checkpoint has a heap in any case.
    const code = options.heap && !from?.byCheckpoint ? exposedCodeOf(traced.code) : traced.code;
    try {
      const end = await engine.run({ script, code, from, to: tick, intercept, onTick, work });
      if (trace.hasEnded && (result === "threw" || end.hash() === result)) return trace;
    } catch (error) {
      if (!isSimulationFault(error)) throw error;
    } finally {
      traced.tracer.stop();
    }
  }
  return undefined;
}
