let table: Int32Array | undefined;

/** Four tables of 256 entries, so that four bytes go in at a time. */
function buildTable(): Int32Array {
  const built = new Int32Array(1024);
  for (let byte = 0; byte < 256; byte++) {
    let value = byte;
    for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb8_8320 : 0);
    built[byte] = value;
  }
  for (let at = 256; at < 1024; at++) built[at] = (built[at - 256] >>> 8) ^ built[built[at - 256] & 255];
  return built;
}

/** The CRC-32 of zip and PNG. `previous` is that of the bytes before these. */
export function crc32(bytes: Uint8Array, previous = 0): number {
  const lookup = (table ??= buildTable());
  let crc = ~previous;
  let at = 0;
  for (; at + 4 <= bytes.length; at += 4) {
    crc ^= bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    crc =
      lookup[768 + (crc & 255)] ^
      lookup[512 + ((crc >>> 8) & 255)] ^
      lookup[256 + ((crc >>> 16) & 255)] ^
      lookup[crc >>> 24];
  }
  for (; at < bytes.length; at++) crc = (crc >>> 8) ^ lookup[(crc ^ bytes[at]) & 255];
  return ~crc >>> 0;
}
