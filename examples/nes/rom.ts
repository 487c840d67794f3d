// A cartridge with a small game: keep a ball in the air with a paddle, in front of drifting stars.
import { assemble } from "./assembler.ts";

/** Addresses in the console's memory. */
export const RAM = {
  ballX: 0,
  ballY: 1,
  speedX: 2,
  speedY: 3,
  paddleX: 4,
  score: 5,
  buttons: 6,
  drift: 7,
  noise: 8,
};
export const PADDLE = { y: 208, width: 32 };

const PORTS = {
  control: 0x2000,
  mask: 0x2001,
  status: 0x2002,
  scroll: 0x2005,
  address: 0x2006,
  data: 0x2007,
  copySprites: 0x4014,
  pad: 0x4016,
};

const PROGRAM = `
  reset: sei | ldx #255 | txs
  warm1: bit status | bpl warm1
  warm2: bit status | bpl warm2

  lda #0x3f | sta address | lda #0 | sta address | ldx #0
  paint: lda colours,x | sta data | inx | cpx #20 | bne paint

  ; A shift register scatters the stars.
  lda #0x20 | sta address | lda #0 | sta address | ldx #0 | ldy #4 | lda #1 | sta noise
  stars: lda noise | asl | bcc shifted | eor #0x1d
  shifted: sta noise | cmp #0xf4 | lda #0 | rol | sta data | inx | bne stars | dey | bne stars

  lda #255
  hide: sta 0x200,x | inx | bne hide
  ldx #0
  place: lda sprites,x | sta 0x200,x | inx | cpx #20 | bne place

  lda #60 | sta ballX | sta ballY | sta paddleX | lda #2 | sta speedY | lda #1 | sta speedX | lda #0 | sta score
  lda #0x80 | sta control | lda #0x1e | sta mask
  idle: jmp idle

  frame: lda #2 | sta copySprites
  inc drift | lda drift | lsr | sta scroll | lda #0 | sta scroll | lda #0x80 | sta control

  lda #1 | sta pad | lda #0 | sta pad | ldy #8
  read: lda pad | lsr | rol buttons | dey | bne read
  lda buttons | and #2 | beq right | lda paddleX | beq right | dec paddleX | dec paddleX
  right: lda buttons | and #1 | beq move | lda paddleX | cmp #224 | bcs move | inc paddleX | inc paddleX

  move: lda ballX | clc | adc speedX | sta ballX | beq turn | cmp #248 | bne fall
  turn: lda #0 | sec | sbc speedX | sta speedX
  fall: lda ballY | clc | adc speedY | sta ballY | cmp #8 | beq bounce
  cmp #232 | beq missed | cmp #${PADDLE.y - 8} | bne show
  lda ballX | clc | adc #7 | sec | sbc paddleX | cmp #${PADDLE.width + 7} | bcs show
  inc score | jmp bounce
  missed: lda #0 | sta score | lda #10 | sta ballY | jmp show
  bounce: lda #0 | sec | sbc speedY | sta speedY

  show: lda ballY | sta 0x200 | lda ballX | sta 0x203
  lda paddleX | sta 0x207 | clc | adc #8 | sta 0x20b | adc #8 | sta 0x20f | adc #8 | sta 0x213
  rti

  colours: bytes 0x0f 0x2d 0 0 0x0f 0x10 0 0 0x0f 0x2d 0 0 0x0f 0x2d 0 0 0x0f 0x28 0x21 0
  sprites: bytes 0 2 0 0 ${`${PADDLE.y} 3 0 0 `.repeat(4)}
`;

/** Blank, star, ball and paddle. A tile is eight rows of its low colour bit, and then eight of its high one. */
// prettier-ignore
const TILES = [
  0, 0, 0, 0, 0, 0, 0, 0,   0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0x10, 0, 0, 0, 0,   0, 0, 0, 0, 0, 0, 0, 0,
  0x3c, 0x7e, 0xff, 0xff, 0xff, 0xff, 0x7e, 0x3c,   0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0,   0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0,
];

const HEADER = [0x4e, 0x45, 0x53, 0x1a, 1, 1];
const SIZES = { header: 16, program: 0x4000, tiles: 0x2000 };

/** In the iNES format. */
export function buildRom(): Uint8Array {
  const { code, labels } = assemble(PROGRAM, 0xc000, { ...RAM, ...PORTS });
  const vectors = [labels.frame, labels.reset, labels.reset].flatMap((at) => [at & 0xff, at >> 8]);
  const programEnd = SIZES.header + SIZES.program;
  const rom = new Uint8Array(programEnd + SIZES.tiles);
  rom.set(HEADER);
  rom.set(code, SIZES.header);
  rom.set(vectors, programEnd - vectors.length);
  rom.set(TILES, programEnd);
  return rom;
}
