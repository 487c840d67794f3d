import { defineSimulation } from "retick";

/** Its state tells which inputs it has had. */
export default defineSimulation<{ coins: number }, { earned: number }>({
  name: "purse",
  init: () => ({ coins: 0 }),
  step(purse, ctx) {
    purse.coins += ctx.input.earned;
    if (ctx.tick % 10 === 0) ctx.emit("counted", { coins: purse.coins });
  },
  draw(purse, scene) {
    scene.view(0, 0, 400, 100);
    scene.rect(0, 40, purse.coins % 400, 20, { fill: "#d4a017" });
  },
});
