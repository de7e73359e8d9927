import * as fc from 'fast-check';

/** `FUZZ_SEED=7 FUZZ_SCALE=10 npx vitest run test/fuzz` uses another seed and ten times the runs of CI. */
export const createFuzzOptions = (runCount) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: runCount * Number(process.env.FUZZ_SCALE ?? 1),
});

/** Strings that are syntax in at least one parser. */
const SYNTAX_TOKENS = [
  ...'"\'\\{}[]()<>,;:|=&#@+-*/ \t\r\n\0\b\uFEFF0é漢💳«',
  ...['\r\n', '\n\n', '""', '\\u', '\\ud83d', '\x1b[', '\x1b[2K', '</', '/>', '<![CDATA[', '&#x', '<!--', '---', '+++'],
  ...['\n@@ -1 +1 @@\n', ':12:', '-12-', '1e999', '-0', 'null', 'None', '__proto__', 'constructor'],
];

/** A short string that consists mostly of `SYNTAX_TOKENS`. */
export const noiseArbitrary = fc.string({ unit: fc.constantFrom(...SYNTAX_TOKENS, 'a', 'word'), maxLength: 8 });

const mutationArbitrary = fc.record({
  relativeOffset: fc.noBias(fc.nat(9999)),
  length: fc.oneof(fc.nat(2), fc.nat(200)),
  replacement: noiseArbitrary,
  operation: fc.constantFrom('replace', 'replace', 'replace', 'replace at line start', 'repeat', 'truncate'),
});

function applyMutation(text, { relativeOffset, length, replacement, operation }) {
  const randomOffset = Math.floor((text.length * relativeOffset) / 10_000);
  const offset = operation === 'replace at line start' ? text.lastIndexOf('\n', randomOffset) + 1 : randomOffset;
  if (operation === 'truncate') return text.slice(0, offset);
  if (operation === 'repeat') return text.slice(0, offset + length) + text.slice(offset);
  return text.slice(0, offset) + replacement + text.slice(offset + length);
}

/** Applies up to five random mutations to each value of the `texts` arbitrary. */
export const createMutatedArbitrary = (texts) =>
  fc
    .tuple(texts, fc.array(mutationArbitrary, { maxLength: 5 }))
    .map(([text, mutations]) => mutations.reduce(applyMutation, text).toWellFormed());

/** Any JSON value, with strings and keys from `noiseArbitrary`. */
export const { data: jsonArbitrary } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 4 },
    noiseArbitrary,
    fc.constantFrom(null, true, false, 0, -7, 2.5, 1e21),
    fc.array(tie('data'), { maxLength: 4 }),
    fc.dictionary(noiseArbitrary, tie('data'), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

export const createShortListArbitrary = (items) => fc.array(items, { minLength: 1, maxLength: 3 });
