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
    for (const offset of Uint32Array.from(this.texts.keys()).sort()) {
      pieces.push(code.slice(copied, offset), this.texts.get(offset)!);
      copied = offset;
    }
    return pieces.join("") + code.slice(copied);
  }
}
