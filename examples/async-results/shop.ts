import { defineSimulation, type StepContext } from "retick";

export interface Quote {
  orderId: number;
  /** `null` where the request failed: a failure is a result too. */
  price: number | null;
}

/** The replies that arrived since the last tick. */
export type Input = { quotes: Quote[] };

export interface State {
  gold: number;
  stock: number;
  /** The requests that the game loop should send. */
  waitingOrderIds: number[];
}

const ORDER_TICKS = 30;

/** A shop that needs prices from a server. It never waits: it queues the request, and continues. */
export default defineSimulation({
  name: "shop",
  init: (): State => ({ gold: 100, stock: 0, waitingOrderIds: [] }),
  step(state, { tick, input }: StepContext<Input | null>) {
    for (const { orderId, price } of input?.quotes ?? []) {
      state.waitingOrderIds = state.waitingOrderIds.filter((id) => id !== orderId);
      if (price === null || price > state.gold) continue;
      state.gold -= price;
      state.stock++;
    }
    if (tick % ORDER_TICKS === 0) state.waitingOrderIds.push(tick);
  },
});
