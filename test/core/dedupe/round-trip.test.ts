import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { REQUEST_FORMATS, sendSteps } from '../../support/conversations.ts';
import {
  createEditStep,
  createPatchStep,
  createWriteStep,
  generateSourceLines,
  READ_STEP_FACTORIES,
} from '../../support/file-steps.ts';
import { startProxy } from '../../support/service.ts';
import { decodeLastResult, parseLines } from './decoder.ts';

const fileIndexArbitrary = fc.nat(1);
const offsetArbitrary = fc.nat(60);
const actionArbitrary = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      act: fc.constant('read'),
      file: fileIndexArbitrary,
      reader: fc.constantFrom(...Object.keys(READ_STEP_FACTORIES)),
      place: offsetArbitrary,
      length: fc.integer({ min: 20, max: 120 }),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      act: fc.constant('edit'),
      file: fileIndexArbitrary,
      place: offsetArbitrary,
      removed: fc.nat(5),
      added: fc.nat(3),
    }),
  },
  fc.record({ act: fc.constant('copy'), file: fileIndexArbitrary, place: offsetArbitrary, length: fc.nat(30) }),
  fc.record({ act: fc.constantFrom('write', 'patch'), file: fileIndexArbitrary }),
  fc.record({ act: fc.constant('compact'), place: fc.nat(5), removed: fc.integer({ min: 1, max: 5 }) }),
  fc.record({ act: fc.constant('switch agent') }),
);

it('every read can be rebuilt exactly from the request alone, through edits, compactions and subagents', async () => {
  const proxy = await startProxy();
  let serial = 0;
  let referenceCount = 0;

  const property = fc.asyncProperty(
    fc.array(actionArbitrary, { minLength: 8, maxLength: 16 }),
    fc.constantFrom('', '\r'),
    fc.constantFrom(...Object.values(REQUEST_FORMATS)),
    async (script, ending, format) => {
      const files = [generateSourceLines(++serial, 16, ending), generateSourceLines(++serial, 16, ending)];
      const agents = [[], []];
      for (const { act, file: fileIndex, reader, place: offset, length, removed, added } of script) {
        const [steps] = agents;
        const [path, lines] = [`src/file${fileIndex}.ts`, files[fileIndex]];
        const appendStep = (step) => steps.push({ ...step, id: `call_${++serial}` });
        if (act === 'read')
          appendStep(READ_STEP_FACTORIES[reader](path, lines.slice(offset, offset + length), offset + 1));
        if (act === 'write') appendStep(createWriteStep(path, lines));
        if (act === 'patch') appendStep(createPatchStep(path, lines));
        if (act === 'copy') lines.splice(offset + length, 0, ...lines.slice(offset, offset + length));
        if (act === 'compact') steps.splice(offset, removed);
        if (act === 'switch agent') agents.reverse();
        if (act === 'edit') {
          const addedLines = generateSourceLines(++serial, added, ending);
          lines.splice(offset, removed, ...addedLines);
          appendStep(createEditStep(path, addedLines, lines.slice(offset, offset + addedLines.length + 8), offset + 1));
        }

        const results = await sendSteps(proxy, steps, { format });
        const received = steps.map((step, index) => ({ ...step, result: undefined, sent: results[index] }));
        for (const [index, step] of steps.entries()) {
          expect(decodeLastResult(received.slice(0, index + 1))).toEqual(parseLines(step.result, step.numbered));
        }
        referenceCount += Number(results.at(-1)?.includes(': same as ') ?? 0);
      }
    },
  );

  await fc.assert(property, { seed: 1, numRuns: 80 });
  expect(referenceCount).toBeGreaterThan(200);
});
