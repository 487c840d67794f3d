// The files in release-1/ were recorded from this game by the first release, which did not hash the last tick.
//
// - rolled-back-{short,long}-{1,2}: 100 or 700 ticks that add 1 or 2, with one rollback from 50 to 45 and no `confirm`.
// - sparse-{same,late}: 50 ticks with `hashEvery: 20` that add 1; "late" adds 2 from tick 45 on.
export const counter = {
  name: "counter",
  init: () => ({ total: 0 }),
  step: (state, { input }) => void (state.total += input),
};
