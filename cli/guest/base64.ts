const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

export function encodeBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 3) {
    const bits = (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
    text += DIGITS[bits >> 18] + DIGITS[(bits >> 12) & 63];
    text += at + 1 < bytes.length ? DIGITS[(bits >> 6) & 63] : "=";
    text += at + 2 < bytes.length ? DIGITS[bits & 63] : "=";
  }
  return text;
}

export function btoa(binary: string): string {
  return encodeBase64(Uint8Array.from(String(binary), (character) => character.charCodeAt(0)));
}

export function atob(text: string): string {
  let binary = "";
  let bits = 0;
  let bitCount = 0;
  for (const digit of String(text).replace(/\s/g, "").replace(/=+$/, "")) {
    const value = DIGITS.indexOf(digit);
    if (value < 0) throw new Error("The string to be decoded is not correctly encoded.");
    bits = (bits << 6) | value;
    bitCount += 6;
    if (bitCount < 8) continue;
    bitCount -= 8;
    binary += String.fromCharCode((bits >> bitCount) & 255);
  }
  return binary;
}
