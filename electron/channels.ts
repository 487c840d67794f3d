export const REQUEST_CHANNEL = "retick:call";
/** A channel of its own, since only the preload script may name a path. */
export const DROP_CHANNEL = "retick:drop";
export const EVENT_CHANNEL = "retick:event";
