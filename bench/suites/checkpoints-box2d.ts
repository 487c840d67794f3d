import type { Row } from "../measure.ts";
import { measureGoingBack } from "./checkpoints/going-back.ts";

export default (): Promise<Row[]> => measureGoingBack("box2d.ts");
