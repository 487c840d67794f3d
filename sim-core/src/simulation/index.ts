export { MATH_FUNCTIONS } from "./ambient/handler.ts";
export type { AmbientRead, MathFunctionName, TickAmbient } from "./ambient/handler.ts";
export { type Code, type CodeSource, codeSourceOf, loadSimulation } from "./code-source.ts";
export { defineSimulation } from "./definition.ts";
export type {
  AmbientPolicy,
  BotContext,
  InitContext,
  SetupContext,
  Simulation,
  StepContext,
} from "./definition.ts";
export { configureHost, type HostOptions } from "./host.ts";
export { attachBundle, type BundleReference, ModuleLoading, type SimulationBundle } from "./instance.ts";
export type { RenderContext, RenderFrame, RenderFrameContext } from "./render.ts";
export { bundleRuntime } from "./runtime.ts";
export type * from "./scene.ts";
export { decodeInert, shownStateOf, type Snapshot } from "./snapshot.ts";
export { sourceTextOf } from "./source-map.ts";
export { describeThrown, formatFrame, type StackFrame, type ThrownError } from "./stack.ts";
export { withoutSources } from "./strip-sources.ts";
