/** How many cases a fuzzer tries. `RETICK_FUZZ_RUNS=100000` makes a long run. */
export const fuzzRuns = (usualCount: number): number => Number(process.env.RETICK_FUZZ_RUNS ?? usualCount);
