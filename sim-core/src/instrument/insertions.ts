/** Text to put into code. None of it may hold a line break, so that every line keeps its number. */
export class Insertions {
  private readonly texts = new Map<number, string>();

  /** Goes after what was inserted at that offset before. */
  add(offset: number, text: string): void {
    this.texts.set(offset, (this.texts.get(offset) ?? "") + text);
  }

  /** Goes around what was inserted at these offsets before, so inner ranges are wrapped first. */
  wrap({ start, end }: { start: number; end: number }, before: string, after: string): void {
    this.texts.set(start, before + (this.texts.get(start) ?? ""));
    this.add(end, after);
  }

  applyTo(code: string): string {
    const pieces: string[] = [];
    let copied = 0;
    for (const [offset, text] of this.inOrder()) {
      pieces.push(code.slice(copied, offset), text);
      copied = offset;
    }
    return pieces.join("") + code.slice(copied);
  }

  /** Where an offset in the rewritten code lies in the original. One inside an insertion gives that insertion's. */
  originalOffset(rewrittenOffset: number): number {
    let shift = 0;
    for (const [offset, { length }] of this.inOrder()) {
      if (rewrittenOffset < offset + shift + length) return Math.min(offset, rewrittenOffset - shift);
      shift += length;
    }
    return rewrittenOffset - shift;
  }

  private *inOrder(): Generator<[offset: number, text: string]> {
    for (const offset of Uint32Array.from(this.texts.keys()).sort()) yield [offset, this.texts.get(offset)!];
  }
}
