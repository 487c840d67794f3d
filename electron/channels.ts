export const CALL_CHANNEL = "retick:call";
/** Apart from the calls, since only the preload script may name a path. */
export const DROP_CHANNEL = "retick:drop";
export const EVENT_CHANNEL = "retick:event";
