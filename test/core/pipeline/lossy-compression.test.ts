import { rmSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { hasRetrieveTool } from '../../../src/core/retrieve/tool-availability.ts';
import { compressSample, createBashCall } from '../../support/compress.ts';
import {
  createLogStep,
  findMarkerHash,
  generateServiceLog,
  REQUEST_FORMATS,
  RETRIEVE_TOOL_NAME,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

describe('omitted text is always retrievable', () => {
  it.each(Object.entries(REQUEST_FORMATS))(
    'over %s, text is omitted only if the request offers retrieval',
    async (_name, format) => {
      const proxy = await startProxy();
      expect(findMarkerHash((await sendSteps(proxy, [createLogStep(1)], { format }))[0])).toBeDefined();
      expect(
        (await sendSteps(proxy, [createLogStep(1)], { format, retrieve: false, question: 'Another task' }))[0],
      ).not.toContain('not shown');
    },
  );

  const createTool = (name, description) => ({ name, declaration: { description } });
  const createEntries = (type, text) => [{ type, text }];
  it.each([
    ['declared under a prefix', [createTool('headroom-headroom_retrieve')], [], true],
    [
      'deferred by Claude Code',
      [createTool('ToolSearch')],
      createEntries('system', `Deferred tools:\nCronCreate\n${RETRIEVE_TOOL_NAME}\n`),
      true,
    ],
    ['deferred by Codex', [createTool('exec', 'Servers:\n- mcp__headroom: Some results…')], [], true],
    ['listed, with no way to load it', [createTool('Bash')], createEntries('system', RETRIEVE_TOOL_NAME), false],
    ['only mentioned by the user', [createTool('ToolSearch')], createEntries('user', RETRIEVE_TOOL_NAME), false],
  ])('a retrieve tool %s', (_how, tools, entries, expected) => {
    expect(hasRetrieveTool({ tools, entries })).toBe(expected);
  });

  it('omits nothing if the store is corrupt, and logs one error', async () => {
    const home = createTempDataPaths();
    writeFileSync(home.store, 'not a database, '.repeat(100));
    const proxy = await startProxy({ home });
    expect(await sendConversation(proxy, [createLogStep(1), createLogStep(2)])).toEqual([
      createLogStep(1).result,
      createLogStep(2).result,
    ]);
    expect(proxy.logLines.filter((line) => line.includes(home.store))).toEqual([
      `New results go out unchanged: Cannot open ${home.store}: file is not a database.`,
    ]);
  });

  it('compresses new results once the store opens, and replays earlier ones unchanged', async () => {
    const home = createTempDataPaths();
    writeFileSync(home.store, 'not a database, '.repeat(100));
    const proxy = await startProxy({ home });
    await sendSteps(proxy, [createLogStep(1)]);
    rmSync(home.store);
    const [uncompressed, compressedText] = await sendSteps(proxy, [createLogStep(1), createLogStep(2)]);
    expect(uncompressed).toBe(createLogStep(1).result);
    const retrieved = await (await proxy.post('/v1/retrieve', { hash: findMarkerHash(compressedText) })).json();
    expect(retrieved.original_content).toBe(createLogStep(2).result);
  });

  it('omits nothing new if the store rejects writes, and still replays', async () => {
    const proxy = await startProxy();
    const [first] = await sendSteps(proxy, [createLogStep(1)]);
    const database = new Sqlite(proxy.home.store);
    database.exec(
      "CREATE TRIGGER refuse BEFORE INSERT ON originals BEGIN SELECT RAISE(ABORT, 'readonly database'); END",
    );
    expect(await sendSteps(proxy, [createLogStep(1), createLogStep(2)])).toEqual([first, createLogStep(2).result]);
    database.exec('DROP TRIGGER refuse').close();
    expect(await sendSteps(proxy, [createLogStep(1), createLogStep(2)])).toEqual([first, createLogStep(2).result]);
    expect(proxy.logLines).toEqual(['New results go out unchanged: readonly database']);
  });

  it('never compresses retrieved text or text that contains a marker', async () => {
    const retrieved = { name: RETRIEVE_TOOL_NAME, input: { hash: 'abc' }, result: generateServiceLog(1) };
    const stepWithMarker = {
      ...createLogStep(2),
      result: `${generateServiceLog(2)}\n«9 lines not shown. headroom_retrieve hash=0123456789abcd»`,
    };
    expect(await sendConversation(await startProxy(), [retrieved, stepWithMarker])).toEqual([
      retrieved.result,
      stepWithMarker.result,
    ]);
  });
});

describe('cost model for lossy compression', () => {
  it.each([
    ['a 300-token result', generateServiceLog(1, 11), 'kubectl logs shop'],
    ['output limited with head', generateServiceLog(1, 20), 'kubectl logs shop | head -20'],
    ['output limited to 100 lines', generateServiceLog(1, 100), 'tail -n 100 app.log'],
  ])('%s is unchanged', async (_what, text, command) => {
    expect((await compressSample(text, { call: createBashCall(command) })).text).toBe(text);
  });

  it('a result that is lossy in a short conversation is lossless in a very long one', async () => {
    const job = { call: createBashCall('kubectl logs shop') };
    expect((await compressSample(generateServiceLog(1, 90), job)).isLossy).toBe(true);
    expect((await compressSample(generateServiceLog(1, 90), { ...job, contextTokens: 900_000 })).isLossy).toBeFalsy();
  });

  it('backs off from a kind that the agent keeps retrieving', async () => {
    const proxy = await startProxy();
    const steps = [];
    const lossyFlags = [];
    for (const seed of [1, 2, 3, 4]) {
      steps.push(createLogStep(seed));
      const hash = findMarkerHash((await sendSteps(proxy, steps)).at(-1));
      lossyFlags.push(hash !== undefined);
      if (hash) steps.push({ name: RETRIEVE_TOOL_NAME, input: { hash }, result: generateServiceLog(seed) });
    }
    expect(lossyFlags).toEqual([true, true, false, false]);
    expect((await sendSteps(proxy, steps)).at(-1)).not.toContain('not shown');
  });

  it('sends a result unchanged when the agent runs the same command again for the same output', async () => {
    const [first, second] = await sendConversation(await startProxy(), [createLogStep(1), createLogStep(1)]);
    expect(findMarkerHash(first)).toBeDefined();
    expect(second).toBe(createLogStep(1).result);
  });
});
