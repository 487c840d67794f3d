/** Eight bytes in which floats turn into bits. Borrowing it is cheaper than a DataView for each small buffer. */
export const scratch: DataView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Engines keep typed arrays up to this size on their own heap, and a DataView would force them off it. */
export const SMALL_BYTE_LENGTH = 64;
