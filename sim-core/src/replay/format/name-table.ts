import type { BitReader, BitWriter } from "../../bits/index.ts";
import { damaged } from "./limits.ts";

/** Writes a name in full at its first use, and by its number after that. */
export class NameWriter {
  private readonly numbers = new Map<string, number>();

  write(writer: BitWriter, name: string): void {
    const known = this.numbers.get(name);
    writer.writeVarint(known ?? this.numbers.size);
    if (known !== undefined) return;
    writer.writeString(name);
    this.numbers.set(name, this.numbers.size);
  }

  /** Returns a function that forgets the names added after this call. */
  checkpoint(): () => void {
    const { size } = this.numbers;
    return () => {
      if (this.numbers.size === size) return;
      for (const [name, number] of this.numbers) if (number >= size) this.numbers.delete(name);
    };
  }
}

export class NameReader {
  private readonly names: string[] = [];

  read(reader: BitReader): string {
    const number = reader.readVarint();
    if (number > this.names.length) throw damaged("it uses a name that it has not defined");
    if (number === this.names.length) this.names.push(reader.readString());
    return this.names[number];
  }
}
