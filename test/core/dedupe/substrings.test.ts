import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';

const generateText = (seed, sentenceCount = 24) =>
  Array.from({ length: sentenceCount }, (_, n) => `Crossing ${seed}x${n} to 港 ${n * 37} was late 🌊.`).join(' ');
const createSource = (command, text) => ({ id: command, callId: command, label: `\`${command}\``, text });
const listSource = createSource('issues list', `7 open ${generateText(1)} (ana)\n8 open ${generateText(2)} (bo)`);
const job = { call: createBashCall('issues show 7'), sources: [listSource], retrievable: false };

/** Expands back-references using only their text. */
function expandBackReferences(text, sources) {
  let currentSource;
  return text.replace(
    /«as in (?:the earlier (.*?)|that same call) for (\d+) characters, up to»/g,
    (_, label, count, offset) => {
      currentSource = label ? sources.find((one) => one.label === label) : currentSource;
      const [, after, ...others] = currentSource.text.split(text.slice(offset - 40, offset));
      expect(others).toEqual([]);
      return after.slice(0, Number(count));
    },
  );
}

it('a repeated substring keeps its ends and references its source', async () => {
  const original = JSON.stringify({ id: 7, state: 'closed', body: generateText(1) });
  const { text, reliesOn, isLossy } = await compressSample(original, job);
  expect(text).toMatch(
    /state:closed,\s?body:Crossing 1x0 .*«as in the earlier `issues list` for \d+ characters, up to».*1x23/,
  );
  expect(text).not.toContain('1x12');
  expect({ reliesOn, isLossy }).toEqual({ reliesOn: [listSource.id], isLossy: false });
});

it('every line can be rebuilt exactly, after arbitrary insertions', async () => {
  const sources = [
    listSource,
    createSource('issues search', `${generateText(3)} ${generateText(4, 12)}, or ${generateText(4, 3)} not`),
  ];
  const piece = fc.tuple(fc.integer({ min: 1, max: 5 }), fc.nat(900), fc.constantFrom('', ' NOT ', '|', '\n'));
  let referenceCount = 0;
  const property = fc.asyncProperty(
    fc.uniqueArray(piece, { minLength: 2, selector: ([seed]) => seed }),
    async (pieces) => {
      const original = pieces
        .map(([seed, offset, change]) => [...generateText(seed)].toSpliced(offset, 0, change).join(''))
        .join(' and ');
      const { text } = await compressSample(original, { ...job, sources });
      referenceCount += text.split('up to»').length - 1;
      expect(text.isWellFormed()).toBe(true);
      expect(expandBackReferences(text, sources)).toBe(original);
      expect((await compressSample(text, { ...job, sources })).text).toBe(text);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(referenceCount).toBeGreaterThan(200);
});

it.each([
  ['a file', createReadCall('notes.md')],
  ['a search', createBashCall('grep -h Crossing notes.md')],
  ['an instruction', { name: 'Skill', input: {} }],
])('a line of %s never contains a substring back-reference', async (_, call) => {
  const original = `Notes: ${generateText(1)} Also: ${generateText(2)}`;
  expect((await compressSample(original, { ...job, call })).text).toBe(original);
});

it('names no other call before a back-reference to "that same call"', async () => {
  const [one, other] = [generateText(8), generateText(9)].map((text) => text.replaceAll('. ', '.\n'));
  const sources = [listSource, createSource('ferries', `${one}\n${other}`)];
  const { text } = await compressSample(`${one}\nNew: ${generateText(1)}\n${other}`, { ...job, sources });
  expect(text).toContain('by that same call»');
  expect(text).toContain(generateText(1));
});
