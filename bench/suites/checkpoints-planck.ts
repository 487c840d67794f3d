import type { Row } from "../measure.ts";
import { measureGoingBack } from "./checkpoints/going-back.ts";

export default (): Promise<Row[]> => measureGoingBack("planck.ts");
