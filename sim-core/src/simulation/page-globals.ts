/** The globals that a game has in its page and lacks in a replay. */
export const PAGE_GLOBAL =
  /\b(?:window|document|localStorage|sessionStorage|location|screen|innerWidth|innerHeight|devicePixelRatio|requestAnimationFrame|alert|Image|Audio|AudioContext|HTML\w*Element)\b/;

export const PAGE_REMEDY =
  "Pass such a value in as config or input, read it inside `ctx.ambient`, or move the code out of the simulation. " +
  'For images, sounds and event listeners, you can define stand-ins instead: see "If your game uses browser APIs" in docs/getting-started.md.';

const PHASER_REMEDY = 'Import "retick/phaser" before anything that imports Phaser.';

interface Thrown {
  name: string;
  message: string;
  stack: readonly { file: string }[];
}

/** Advice for an error that a missing page global caused; empty for any other error. */
export function pageAdviceOn({ name, message, stack }: Thrown): string {
  const isInPhaser = stack[0]?.file.includes("node_modules/phaser/");
  if (name !== "ReferenceError" || !(isInPhaser || PAGE_GLOBAL.test(message))) return "";
  return `A simulation runs without a page when it is replayed. ${isInPhaser ? PHASER_REMEDY : PAGE_REMEDY}`;
}
