/** How two values compare at a glance. */
export const Likeness = {
  same: 0,
  /** Nested records with the same keys, that differ only in primitives. */
  otherLeaves: 1,
  /** Anything else, or too large to tell at a glance. */
  unknown: 2,
} as const;
export type Likeness = (typeof Likeness)[keyof typeof Likeness];
