import { defineSimulation } from "retick";

export const SEATS = [1, 2, 3, 4];

export interface Order {
  seat: number;
  dx: number;
  dy: number;
}

interface Regatta {
  boats: { id: number; x: number; y: number }[];
}

export default defineSimulation<Regatta, { orders: Order[] }>({
  name: "regatta",
  init: () => ({ boats: SEATS.map((id) => ({ id, x: 0, y: 40 * id })) }),
  step({ boats }, { input, random }) {
    for (const { seat, dx, dy } of input.orders) {
      boats[seat - 1].x += dx;
      boats[seat - 1].y += dy;
    }
    for (const boat of boats) boat.x += random.nextInt(2);
  },
});
