// What the Source panel asks of workers.

export interface SourceMatch {
  file: string;
  line: number;
  text: string;
}

export interface SourceMatches {
  matches: SourceMatch[];
  /** Of all that were found, which may be more than are listed. */
  count: number;
  /** The files whose text the replay does not hold. */
  unsearchedCount: number;
}
