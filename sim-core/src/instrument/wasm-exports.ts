// JavaScript sees only what a WebAssembly module exports. To let a checkpoint reach the rest, the module's bytes get
// one more export for each memory, table and mutable global that it defines. Nothing else in it changes.

export const HIDDEN_EXPORT_PREFIX = "retick:";

const Section = { import: 2, function: 3, table: 4, memory: 5, global: 6, export: 7 } as const;
const Kind = { function: 0, table: 1, memory: 2, global: 3 } as const;
const HEADER_BYTES = 8;
const END = 0x0b;
/** By opcode, the bytes that follow it in a constant expression; "number" for one LEB128 number. */
const OPERANDS: Record<number, number | "number"> = {
  ...{
    0x23: "number",
    0x41: "number",
    0x42: "number",
    0x43: 4,
    0x44: 8,
    0xd0: "number",
    0xd2: "number",
    0xfd: 17,
  },
  ...{ 0x6a: 0, 0x6b: 0, 0x6c: 0, 0x7c: 0, 0x7d: 0, 0x7e: 0 },
};

class Reader {
  at = HEADER_BYTES;
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  byte(): number {
    if (this.at >= this.bytes.length) throw new RangeError("The module ends early.");
    return this.bytes[this.at++];
  }

  number(): number {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 128)
      value += ((byte = this.byte()) & 0x7f) * scale;
    return value;
  }

  skipName(): void {
    const length = this.number();
    this.at += length;
  }

  skipValueType(): void {
    const isReferenceToType = [0x63, 0x64].includes(this.byte());
    if (isReferenceToType) this.number();
  }

  skipLimits(): void {
    const hasMaximum = this.byte() & 1;
    this.number();
    if (hasMaximum) this.number();
  }

  skipExpression(): void {
    for (let opcode = this.byte(); opcode !== END; opcode = this.byte()) {
      const operand = OPERANDS[opcode];
      if (operand === undefined)
        throw new RangeError("The module has a constant expression of a later standard.");
      if (operand === "number") this.number();
      else this.at += operand;
    }
  }

  /** Gives the import's kind. */
  skipImport(): number {
    this.skipName();
    this.skipName();
    const kind = this.byte();
    if (kind === Kind.table || kind === Kind.global) this.skipValueType();
    if (kind === Kind.table || kind === Kind.memory) this.skipLimits();
    else if (kind === Kind.function) this.number();
    // A global's mutability, or a tag's attribute and type.
    else if (this.byte() === 0 && kind !== Kind.global) this.number();
    return kind;
  }
}

function encodeNumber(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeNumber(value >>> 7)];
}

function addExports(bytes: Uint8Array): Uint8Array {
  const reader = new Reader(bytes);
  const counts = [0, 0, 0, 0, 0];
  const added: number[][] = [];
  const add = (kind: number, index: number): void => {
    const name = Array.from(`${HIDDEN_EXPORT_PREFIX}${added.length}`, (letter) => letter.charCodeAt(0));
    added.push([name.length, ...name, kind, ...encodeNumber(index)]);
  };
  while (reader.at < bytes.length) {
    const start = reader.at;
    const id = reader.byte();
    const end = reader.number() + reader.at;
    const count = id >= Section.import && id <= Section.export ? reader.number() : 0;
    if (id === Section.export) {
      const head = encodeNumber(count + added.length);
      const body = [...head, ...bytes.subarray(reader.at, end), ...added.flat()];
      const section = [id, ...encodeNumber(body.length), ...body];
      const joined = new Uint8Array(start + section.length + bytes.length - end);
      joined.set(bytes.subarray(0, start));
      joined.set(section, start);
      joined.set(bytes.subarray(end), start + section.length);
      return joined;
    }
    for (let index = 0; index < count && id !== Section.function; index++) {
      if (id === Section.import) counts[reader.skipImport()]++;
      else if (id === Section.table) add(Kind.table, counts[Kind.table]++);
      else if (id === Section.memory) add(Kind.memory, counts[Kind.memory]++);
      else {
        reader.skipValueType();
        if (reader.byte() === 1) add(Kind.global, counts[Kind.global]);
        counts[Kind.global]++;
        reader.skipExpression();
      }
    }
    reader.at = end;
  }
  return bytes;
}

/** Bytes that cannot be read here stay as they are, for the engine to run or to refuse. */
export function withStateExported(source: unknown): unknown {
  const isView = ArrayBuffer.isView(source);
  if (!isView && !(source instanceof ArrayBuffer)) return source;
  try {
    return addExports(
      isView ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength) : new Uint8Array(source),
    );
  } catch {
    return source;
  }
}
