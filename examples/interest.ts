/* eslint-disable retick/no-approximate-math -- The example shows that `**` is recorded like Math.pow. */
import { defineSimulation } from "retick";

const ACCOUNT_COUNT = 8;

/** Compound interest. Engines disagree most about a power with a large whole exponent. */
export default defineSimulation({
  name: "interest",

  init: ({ random }) => ({
    accounts: Array.from({ length: ACCOUNT_COUNT }, (_, id) => ({
      id,
      rate: random.nextFloat() / 400,
      balance: 1,
    })),
  }),

  step({ accounts }, { tick }) {
    for (const account of accounts) account.balance = (1 + account.rate) ** tick;
  },

  draw({ accounts }, scene) {
    for (const account of accounts) {
      scene.rect(0, account.id, account.balance, 0.7, { fill: "#56c7b0", of: account });
    }
  },
});
