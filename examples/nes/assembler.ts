// As much of a 6502 assembler as the game in rom.ts needs.

/** By mnemonic and addressing mode: `#` is immediate, `a` absolute, `x` absolute plus X, and `r` relative. */
// prettier-ignore
const OPCODES: Record<string, number> = {
  "adc a": 0x6d, "and #": 0x29, asl: 0x0a, "bcc r": 0x90, "bcs r": 0xb0, "beq r": 0xf0, "bit a": 0x2c, "bne r": 0xd0,
  "bpl r": 0x10, clc: 0x18, "cmp #": 0xc9, "cpx #": 0xe0, "dec a": 0xce, dey: 0x88, "eor #": 0x49, "inc a": 0xee,
  inx: 0xe8, "jmp a": 0x4c, "lda #": 0xa9, "lda a": 0xad, "lda x": 0xbd, "ldx #": 0xa2, "ldy #": 0xa0, lsr: 0x4a,
  rol: 0x2a, "rol a": 0x2e, rti: 0x40, "sbc a": 0xed, sec: 0x38, sei: 0x78, "sta a": 0x8d, "sta x": 0x9d, txs: 0x9a,
  "adc #": 0x69,
};

function modeOf(mnemonic: string, operand: string): string {
  if (`${mnemonic} r` in OPCODES) return "r";
  return operand.startsWith("#") ? "#" : operand.endsWith(",x") ? "x" : "a";
}

/** Statements end at a line break or a `|`. `name:` is a label, `bytes` lists data, and `;` begins a comment. */
export function assemble(
  source: string,
  origin: number,
  names: Record<string, number>,
): { code: number[]; labels: Record<string, number> } {
  const labels = { ...names };
  const statements = source.split("\n").flatMap((line) => line.split(";")[0].split("|"));
  const valueOf = (text: string): number => labels[text] ?? Number(text);

  function pass(): number[] {
    const code: number[] = [];
    for (const statement of statements) {
      const words = statement.split(" ").filter((word) => word !== "");
      if (words.at(0)?.endsWith(":")) labels[words.shift()!.slice(0, -1)] = origin + code.length;
      const [mnemonic, ...operands] = words;
      if (words.length === 0) continue;
      if (mnemonic === "bytes") code.push(...operands.map(valueOf));
      else if (operands.length === 0) code.push(OPCODES[mnemonic]);
      else {
        const mode = modeOf(mnemonic, operands[0]);
        const value = valueOf(operands[0].replace("#", "").replace(",x", ""));
        code.push(OPCODES[`${mnemonic} ${mode}`]);
        if (mode === "r") code.push((value - (origin + code.length + 1)) & 0xff);
        else code.push(...(mode === "#" ? [value] : [value & 0xff, value >> 8]));
      }
    }
    return code;
  }

  // The first pass finds the labels.
  pass();
  return { code: pass(), labels };
}
