// Enough of Web Audio for Phaser's own sound manager to run in silence. What a scene can learn from the real one, such
// as that a sound has ended, comes from the recording.
import { doNothing, PageObject } from "./element.ts";

const PARAMETERS =
  "gain pan playbackRate detune frequency Q positionX positionY positionZ orientationX orientationY orientationZ";
const NODE_KINDS = "Gain BufferSource StereoPanner Panner Oscillator BiquadFilter DynamicsCompressor";

class Parameter extends PageObject {
  value = 1;

  setValueAtTime(value: number): this {
    this.value = value;
    return this;
  }
}
for (const name of ["linearRampToValueAtTime", "exponentialRampToValueAtTime", "setTargetAtTime"])
  Reflect.set(Parameter.prototype, name, Parameter.prototype.setValueAtTime);

class SilentNode extends PageObject {
  readonly disconnect = doNothing;
  readonly start = doNothing;
  readonly stop = doNothing;

  constructor() {
    super();
    for (const name of PARAMETERS.split(" ")) Reflect.set(this, name, new Parameter());
  }

  connect<Target>(target: Target): Target {
    return target;
  }
}

export class StandInAudioBuffer extends PageObject {
  readonly duration: number;

  constructor(duration: number) {
    super();
    this.duration = duration;
  }
}

export class StandInAudioContext extends PageObject {
  readonly state = "running";
  readonly currentTime = 0;
  readonly destination = new SilentNode();
  readonly listener = new SilentNode();
}

for (const kind of NODE_KINDS.split(" "))
  Reflect.set(StandInAudioContext.prototype, `create${kind}`, () => new SilentNode());
for (const name of ["resume", "suspend", "close"])
  Reflect.set(StandInAudioContext.prototype, name, () => Promise.resolve());
