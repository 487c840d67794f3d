export const TILE_SIZE = 16;

/** `#` is grass, `%` earth, `=` a plank, `o` a coin, `s` a slime, `F` the fox and `!` the flag. */
const ROWS = [
  "                                                                  ",
  "                                                                  ",
  "                                                                  ",
  "                                                                  ",
  "                                     o o o                        ",
  "                 o o                                              ",
  "                =====               =======          o            ",
  "           o                    o                   o o           ",
  "          ===          o       ===                                ",
  "     o o            s                   s         #######      !  ",
  "  F           s   ########   o o      ######   s  %%%%%%%  s  ####",
  "##################%%%%%%%%############%%%%%%######%%%%%%%#####%%%%",
  "%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%",
  "%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%",
];

export const PLANK = 2;

export const tileIndexes = (): number[][] => ROWS.map((row) => [...row].map((mark) => "#%=".indexOf(mark)));

/** The middles of the tiles that have this mark. */
export function placesOf(mark: string): { x: number; y: number }[] {
  return ROWS.flatMap((row, y) =>
    [...row].flatMap((each, x) =>
      each === mark ? { x: (x + 0.5) * TILE_SIZE, y: (y + 0.5) * TILE_SIZE } : [],
    ),
  );
}
