import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { createRetrieveTool } from '../../../src/core/library/retrieve-tool.ts';
import { createLogStep, findMarkerHash, generateServiceLog, sendSteps } from '../../support/conversations.ts';
import { callMcpTool, connectMcpClient, getMcpServerArgs } from '../../support/mcp.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

it('declares three read-only tools', async () => {
  const { tools } = await (await connectMcpClient(createTempDataPaths())).listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(['headroom_compress', 'headroom_retrieve', 'headroom_stats']);
  expect(tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
});

it('returns a 200 KB original stored by the proxy in pages under 20 KB that concatenate exactly', async () => {
  const proxy = await startProxy();
  const original = generateServiceLog(1, 3500);
  const hash = findMarkerHash((await sendSteps(proxy, [{ ...createLogStep(1), result: original }]))[0]);
  const client = await connectMcpClient(proxy.home);
  let joined = '';
  for (let page = 1; joined.length < original.length; page++) {
    const { content } = await client.callTool({ name: 'headroom_retrieve', arguments: { hash, page } });
    expect(Buffer.byteLength(content.map(({ text }) => text).join('\n'))).toBeLessThan(20_000);
    joined += content[0].text;
  }
  expect(joined).toBe(original);
});

it('compresses a text, retrieves a line of it, and returns guidance for an unknown hash', async () => {
  const client = await connectMcpClient(createTempDataPaths());
  const callTool = (name, values) => client.callTool({ name, arguments: values });
  const { hash, savings_percent } = JSON.parse(
    (await callTool('headroom_compress', { content: generateServiceLog() })).content[0].text,
  );
  expect(savings_percent).toBeGreaterThan(80);
  expect((await callTool('headroom_retrieve', { hash, query: '/orders/77' })).content[0].text).toContain(
    'GET /orders/77 200',
  );
  expect(await callTool('headroom_retrieve', { hash: 'feedfeedfeed' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('Run the tool again') }],
  });
});

it('declares the exact schema, and coerces loosely typed arguments', async () => {
  const client = await connectMcpClient(createTempDataPaths());
  const { name, parameters } = createRetrieveTool();
  expect((await client.listTools()).tools.find((tool) => tool.name === name).inputSchema).toMatchObject(parameters);
  const { hash } = JSON.parse(
    await callMcpTool(client, 'headroom_compress', { content: generateServiceLog(), query: null }),
  );
  expect(await callMcpTool(client, name, { hash, lines: 78, page: '1', query: null })).toBe(
    generateServiceLog().split('\n')[77],
  );
  expect(await callMcpTool(client, name, { hash, page: 'next' })).toContain('page');
});

it('exits when its input closes', async () => {
  const child = spawn(process.execPath, getMcpServerArgs(createTempDataPaths()));
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});
