import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests } from '../../support/compressor-contract.ts';
import { generateServiceLog, REQUEST_FORMATS, sendConversation, sendSteps } from '../../support/conversations.ts';
import { createDiffStep, createWriteStep, generateSourceLines, READ_STEP_FACTORIES } from '../../support/file-steps.ts';
import { startProxy } from '../../support/service.ts';

const file = generateSourceLines(1, 20);
const createReadStep = (lines, id) => ({ ...READ_STEP_FACTORIES['Read with tabs']('src/app.ts', lines, 1), id });

describe.each(Object.entries(REQUEST_FORMATS))('over %s', (_name, format) => {
  const createGrepStep = (path, lines) => ({
    name: 'Bash',
    input: { command: `grep -n -A200 step1_0 ${path}` },
    result: lines.map((line, index) => `${index + 1}${index === 0 ? ':' : '-'}${line}`).join('\n'),
  });

  it.each(Object.entries({ ...READ_STEP_FACTORIES, 'grep -A': createGrepStep }))(
    'what is shown through %s occurs exactly in the file',
    async (_tool, reader) => {
      const lines = generateSourceLines(1, 20, '\r').filter((line) => !line.includes('looks numbered'));
      const [sent] = await sendSteps(await startProxy(), [reader('src/app.ts', lines, 1)], { format });
      const shown = sent.split('\n').filter((line) => line.endsWith('\r'));
      expect(shown.map((line) => line.replace(/^ *\d+(\t|→|: ?|-)/, ''))).toEqual(lines);
    },
  );
});

describe('line numbers', () => {
  it('are kept on the first and last line, on definitions, and at most 20 lines apart', async () => {
    const lines = [...file, ...Array.from({ length: 70 }, (_, index) => `  plain line ${index}`)];
    const { text } = await compressSample(createReadStep(lines).result, { call: createReadCall('src/app.ts') });
    const numbers = [...text.matchAll(/^(\d+)\t/gm)].map((match) => Number(match[1]));
    expect([numbers[0], numbers.at(-1)]).toEqual([1, lines.length]);
    expect(text).toContain('\n8\texport function step1_1(');
    expect(Math.max(...numbers.slice(1).map((number, index) => number - numbers[index]))).toBe(20);
    expect(numbers.length).toBeLessThan(lines.length / 5);
  });

  it('lose their padding, while the lines keep their indentation', async () => {
    const { result, ...call } = READ_STEP_FACTORIES['Read with arrows']('src/app.ts', file.slice(1), 2);
    const { text } = await compressSample(result, { call });
    expect(text).toContain(`\n2→${file[1]}\n${file[2]}\n`);
    expect(text).not.toMatch(/^ +\d+→/m);
  });

  it('are kept on a line whose content looks like a line number', async () => {
    const { text } = await compressSample(createReadStep(file).result, { call: createReadCall('src/app.ts') });
    expect(text).toContain('\n24\t3\ta line that looks numbered\n');
  });

  it.each([
    [
      'a list in a document',
      createReadCall('notes.md'),
      (index) => `${index + 1}. Remember to water plant number ${index}`,
    ],
    ['the first column of a table', createReadCall('plants.tsv'), (index) => `${index + 1}\tplant number ${index}`],
    [
      'numbers that cat prints from a file',
      createBashCall('cat steps.md'),
      (index) => `${index + 1}\tplant number ${index}`,
    ],
  ])('are not detected in %s', async (_what, call, createLine) => {
    const text = Array.from({ length: 45 }, (_, index) => createLine(index)).join('\n');
    expect((await compressSample(text, { call })).text).toBe(text);
  });

  it('are restored on the kept lines of a log file', async () => {
    const { result } = READ_STEP_FACTORIES['Read with tabs']('app.log', generateServiceLog().split('\n'), 1);
    const { text, isLossy } = await compressSample(result, { call: createReadCall('app.log') });
    expect(isLossy).toBe(true);
    expect(text).toMatch(/^201\t\S+ ERROR payment/m);
  });

  defineCompressorContractTests(
    'read',
    fc.tuple(fc.constantFrom(...Object.values(READ_STEP_FACTORIES)), fc.nat(40)).map(([reader, functions]) => {
      const { result, ...call } = reader('src/app.ts', generateSourceLines(2, functions), 1);
      return { text: result, call };
    }),
  );
});

describe('a re-read', () => {
  it('shows the change with three context lines, and references the rest with shifted line numbers', async () => {
    const edited = file.toSpliced(71, 0, '\taudit(input);');
    const [, secondRead] = await sendConversation(await startProxy(), [createReadStep(file), createReadStep(edited)]);
    expect(secondRead.split('\n')).toEqual([
      '«most line numbers are left out»',
      `1\t${file[0]}`,
      '«lines 2-68: same as in the earlier Read of src/app.ts»',
      `69\t${edited[68]}`,
      ...edited.slice(69, 74),
      `75\t${edited[74]}`,
      '«lines 76-138: same as lines 75-137 in that same call»',
      `139\t${edited[138]}`,
      edited[139],
      `141\t${edited[140]}`,
      expect.stringMatching(/^«if that text was cleared, retrieve hash=\w+»$/),
    ]);
  });

  it("references the agent's own write", async () => {
    const [, sent] = await sendConversation(await startProxy(), [
      createWriteStep('src/app.ts', file),
      createReadStep(file),
    ]);
    expect(sent).toContain('«lines 2-137: same as lines 2-137 written by your earlier Write of src/app.ts»');
  });

  it('references a diff that showed the lines, and a diff references the write that created them', async () => {
    const [, readResult] = await sendConversation(await startProxy(), [
      createDiffStep('src/app.ts', file),
      createReadStep(file),
    ]);
    expect(readResult).toMatch(
      /«lines 2-137: same as lines \d+-\d+ shown by the earlier `git diff src\/app.ts`, without its \+\/- column»/,
    );
    const [, shown] = await sendConversation(await startProxy(), [
      createWriteStep('src/app.ts', file),
      createDiffStep('src/app.ts', file),
    ]);
    expect(shown).toContain('«136 "+" lines: same as lines 2-137 written by your earlier Write of src/app.ts»');
  });

  it("references the read that showed a diff's context lines", async () => {
    const diffStep = createDiffStep('src/app.ts', []);
    diffStep.result = [
      `--- a/src/app.ts\n+++ b/src/app.ts\n@@ -1,40 +1,41 @@\n+// Licensed under MIT`,
      ...file.slice(0, 40).map((line) => ` ${line}`),
    ].join('\n');
    const [, sent] = await sendConversation(await startProxy(), [createReadStep(file), diffStep]);
    expect(sent).toContain('«38 context lines: same as lines 2-39 in the earlier Read of src/app.ts»');
  });

  it('of a plan references the call that proposed it, while a skill is always sent in full', async () => {
    const plan = file.join('\n');
    const [, approval, skill] = await sendConversation(await startProxy(), [
      createReadStep(file),
      { name: 'ExitPlanMode', input: { plan }, result: `User has approved your plan.\n${plan}` },
      { name: 'Skill', input: { skill: 'plan' }, result: plan },
    ]);
    expect(approval).toContain('«136 lines: same as lines 2-137 written by your earlier ExitPlanMode call»');
    expect(skill).toBe(plan);
  });

  it('is sent unchanged when the agent reads a third time', async () => {
    const [, second, third] = await sendConversation(await startProxy(), [
      createReadStep(file),
      createReadStep(file),
      createReadStep(file),
    ]);
    expect(second).toContain('same as');
    expect(third).toBe(createReadStep(file).result);
  });

  it('is sent in full after a compaction, and for a subagent', async () => {
    const proxy = await startProxy();
    const [first, second] = await sendConversation(proxy, [createReadStep(file, 'a'), createReadStep(file, 'b')]);
    expect(second).toContain('same as');
    expect(await sendSteps(proxy, [createReadStep(file, 'b')])).toEqual([first]);
    expect(await sendSteps(proxy, [createReadStep(file, 'sub')])).toEqual([first]);
    expect(await sendSteps(proxy, [createReadStep(file, 'a'), createReadStep(file, 'b')])).toEqual([first, second]);
  });

  it('is sent in full where the provider may clear the earlier result', async () => {
    const proxy = await startProxy();
    const { path, request, results } = REQUEST_FORMATS.anthropic;
    const context_management = { edits: [{ type: 'clear_tool_uses_20250919' }] };
    await proxy.forwardRequest(path, { ...request([createReadStep(file)]), context_management });
    const [first, second] = results(
      (
        await proxy.forwardRequest(path, {
          ...request([createReadStep(file), createReadStep(file)]),
          context_management,
        })
      ).json,
    );
    expect(second).toBe(first);
  });
});
