import { defineSimulation } from "retick";

interface Bazaar {
  stalls: { id: number; price: number | null; banner?: string }[];
  buyers?: { id: number; coins: number }[];
}

interface Order {
  amount: number;
  cart: { note: string; boxes: { lid: { ware: string } }[] };
}

const NOTE = "handle with care, ".repeat(15);

/** It prints in every way, has values too deep for a preview, and throws on the order of tick `throwAt`. */
export default defineSimulation<Bazaar, Order, { throwAt?: number }>({
  name: "bazaar",
  init: () => ({
    stalls: [
      { id: 10, price: null },
      { id: 2, price: 5 },
      { id: 9, price: NaN },
      { id: 4, price: 7, banner: "Figs" },
    ],
    buyers: [{ id: 1, coins: 3 }],
  }),
  step(bazaar, { input, tick, emit, config }) {
    if (tick === config.throwAt && input.amount < 2) throw new RangeError("too small an order");
    if (tick === 20) bazaar.buyers = Array.from({ length: 9 }, (_, id) => ({ id, coins: id }));
    if (tick === 30) delete bazaar.buyers;
    if (tick % 10 !== 0) return;
    emit("sale", input.cart);
    if (tick > 20) return;
    console.group("day %d", tick / 10 + 0.5);
    console.log(
      "%cSOLD%c to <b>%s</b>",
      "color: navy; background: gold; font-weight: bold",
      "position: fixed",
      "Al",
    );
    console.count("sales");
    console.assert(tick < 20, "closed at tick %i", tick);
    console.groupCollapsed("ledger");
    console.info("cart", input.cart);
    console.groupEnd();
    console.groupEnd();
  },
  bot: ({ tick }) => ({
    amount: 1,
    cart: { note: NOTE, boxes: [{ lid: { ware: tick === 20 ? "saffron" : "salt" } }] },
  }),
});
