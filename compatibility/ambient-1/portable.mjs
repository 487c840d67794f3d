const TEXTS = [
  "2020-01-01 10:00",
  "2020-01-01T10:00",
  "1/2/2020 3:04 PM",
  "Jan 1 2020 10:00 +0100",
  "Wed Jan 01 2020 10:00:00 GMT+0100 (Central European Standard Time)",
  "Jan 1 2020 10:00 PST",
  "soon",
];
const rolls = [Math.random()];
await Promise.resolve();
rolls.push(Math.random());

export default {
  name: "dates",
  ambient: "portable",
  async setup() {
    await new Promise((done) => setTimeout(done));
    rolls.push(Math.random(), Date.now());
  },
  init: () => ({ rolls }),
  step(state) {
    state.times = TEXTS.map((text) => new Date(text).toJSON());
  },
};
