import { decodeInert } from "retick";

/** What a request takes from a replay stays encoded, or it would lose its classes on the way to another thread. */
export interface RecordedValues {
  encodedInputs?: readonly Uint8Array[];
  encodedConfig?: Uint8Array;
}

/** The request with those values as its `inputs` and `config`. */
export function withRecordedValues<Request extends RecordedValues>(request: Request): Request {
  const { encodedInputs, encodedConfig } = request;
  return {
    ...request,
    ...(encodedInputs && { inputs: encodedInputs.map(decodeInert) }),
    ...(encodedConfig && { config: decodeInert(encodedConfig) }),
  };
}
