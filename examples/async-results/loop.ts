import type { Input, Quote, State } from "./shop.ts";

interface ShopRun {
  readonly state: State;
  step(input: Input): unknown;
}

/**
 * Gives the function to call once a frame. A reply waits in a queue and enters as the next tick's input, so
 * the replay holds both what came and when, and needs no server.
 */
export function shopLoop(run: ShopRun, fetchPrice: (orderId: number) => Promise<number>): () => void {
  const arrived: Quote[] = [];
  let lastAskedId = 0;
  return () => {
    run.step({ quotes: arrived.splice(0) });
    for (const orderId of run.state.waitingOrderIds.filter((id) => id > lastAskedId)) {
      lastAskedId = orderId;
      fetchPrice(orderId).then(
        (price) => arrived.push({ orderId, price }),
        () => arrived.push({ orderId, price: null }),
      );
    }
  };
}
