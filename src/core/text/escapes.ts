/** A backslash escape in a JSON or Python string. */
const STRING_ESCAPE = /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/gs;

const CONTROL_CHARACTERS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** Replaces each escape in `text` with its one code unit. Unlike `JSON.parse`, it accepts any fragment. */
export const decodeEscapes = (text: string): string =>
  text.replace(STRING_ESCAPE, (sequence) =>
    sequence.length > 2
      ? String.fromCharCode(Number.parseInt(sequence.slice(2), 16))
      : (CONTROL_CHARACTERS[sequence.charAt(1)] ?? sequence.charAt(1)),
  );

/** Returns, for each offset into the decoding of `encodedText`, the offset into `encodedText`. */
export function computeEncodedOffsets(encodedText: string): Int32Array {
  const encodedOffsets = new Int32Array(encodedText.length + 1);
  let [decodedOffset, encodedOffset] = [0, 0];
  const advanceThrough = (lastOffset: number) => {
    while (encodedOffset <= lastOffset) encodedOffsets[decodedOffset++] = encodedOffset++;
  };
  for (const { index, 0: sequence } of encodedText.matchAll(STRING_ESCAPE)) {
    advanceThrough(index);
    encodedOffset = index + sequence.length;
  }
  advanceThrough(encodedText.length);
  return encodedOffsets;
}
