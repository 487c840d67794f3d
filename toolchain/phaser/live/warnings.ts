// Tells the developer, while the game is recorded, of each thing in it that a replay cannot repeat or show.
import * as Phaser from "phaser";
import { type Internal, wrapMethod } from "../patch.ts";
import { currentTick } from "../tick.ts";

const MAY_DIFFER = "so the replay may not match the game";
const OUTSIDE_A_TICK = `between two ticks, for example from a promise or a DOM event listener, ${MAY_DIFFER}`;

const FILE_WARNINGS: Record<string, string> = {
  script: "is code that the replay does not hold. Import it instead",
  plugin: "is code that the replay does not hold. Import it instead",
  scenePlugin: "is code that the replay does not hold. Import it instead",
  video: "is a video, which a replay neither shows nor plays",
};

function warnOfCall(owner: Internal, name: string, text: string): void {
  wrapMethod(owner, name, (original, args) => {
    currentTick?.warn?.(text);
    return original(...args);
  });
}

let isPagePatched = false;

function warnOfPageCalls(): void {
  if (isPagePatched) return;
  isPagePatched = true;
  for (const name of ["fetch", "requestAnimationFrame"])
    warnOfCall(window, name, `A scene calls ${name}, whose result comes between two ticks, ${MAY_DIFFER}.`);
  for (const name of ["getPixel", "getData"]) {
    const text = `A scene reads the pixels of a CanvasTexture. They are blank on replay, ${MAY_DIFFER}.`;
    warnOfCall(Phaser.Textures.CanvasTexture.prototype, name, text);
  }
  const { GameObject, Components } = Phaser.GameObjects as Internal;
  const { prototype } = GameObject;
  // Phaser 3 has these in place of filters.
  warnOfCall(
    Components.FX?.prototype,
    "add",
    "Effects need WebGL, so they are missing from the replay's picture.",
  );
  warnOfCall(
    prototype,
    "enableFilters",
    "Filters need WebGL, so they are missing from the replay's picture.",
  );
}

function warnOfObject(object: Internal, hasWebGl: boolean, warn: (text: string) => void): void {
  const { type, renderCanvas, renderWebGL } = object;
  if (!currentTick) warn(`A game object (${type}) was added ${OUTSIDE_A_TICK}.`);
  if (type === "DOMElement")
    warn(`A DOM element and the player's input to it are not recorded, ${MAY_DIFFER}.`);
  else if (hasWebGl && renderCanvas === Phaser.Utils.NOOP && renderWebGL !== renderCanvas)
    warn(`A ${type} needs WebGL, so it is missing from the replay's picture.`);
}

/** Call it once the renderer has added its own. */
function warnOfShaderPrograms({ pipelines, renderNodes }: Internal): void {
  const text =
    "A scene adds a pipeline or a render node. A replay uses the Canvas renderer, so it will throw at that call.";
  for (const name of ["add", "addPostPipeline"]) warnOfCall(pipelines, name, text);
  warnOfCall(renderNodes, "addNodeConstructor", text);
}

function warnOfScene({ sys }: Internal, warn: (text: string) => void): void {
  const { scene, game, events, load } = sys;
  events.on("addedtoscene", (object: Internal) => warnOfObject(object, Boolean(game.renderer?.gl), warn));
  events.on("start", () => {
    const { key } = sys.settings;
    if (!currentTick) warn(`The scene "${key}" was started ${OUTSIDE_A_TICK}.`);
    for (const name of ["init", "preload", "create", "update"]) {
      if (scene[name]?.[Symbol.toStringTag] === "AsyncFunction")
        warn(
          `\`${name}\` of the scene "${key}" is async. After an await it runs between two ticks, ${MAY_DIFFER}.`,
        );
    }
  });
  wrapMethod(load, "addFile", (addFile, [files]) => {
    for (const { type, key, url } of [files].flat())
      if (type in FILE_WARNINGS && typeof url !== "function")
        warn(`The file "${key}" ${FILE_WARNINGS[type]}.`);
    return addFile(files);
  });
}

/** Call it before the game boots. */
export function watchForUnrecorded(game: Internal, warn: (text: string) => void): void {
  warnOfPageCalls();
  let hasStarted = false;
  wrapMethod(game.scene, "start", (start, args) => {
    if (game.scene.isBooted && !hasStarted) warnOfShaderPrograms(game.renderer ?? {});
    hasStarted ||= game.scene.isBooted;
    return start(...args);
  });
  wrapMethod(game.plugins, "addToScene", (addToScene, args) => {
    addToScene(...args);
    warnOfScene(args[0].scene, warn);
  });
  wrapMethod(game.scene, "queueOp", (queue, args) => {
    if (!currentTick) warn(`A scene was told to ${args[0]} ${OUTSIDE_A_TICK}.`);
    return queue(...args);
  });
  if (game.sound instanceof Phaser.Sound.HTML5AudioSoundManager)
    warn(
      `Only Web Audio is recorded, and this game uses HTML5 Audio, ${MAY_DIFFER} where it waits for a sound.`,
    );
  if (game.config.inputGamepad)
    addEventListener("gamepadconnected", () =>
      warn(`A gamepad is not recorded, ${MAY_DIFFER} once it is used.`),
    );
}
