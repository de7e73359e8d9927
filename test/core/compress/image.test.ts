import { spawnSync } from 'node:child_process';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { computeImageTokens, findImageBillingRule } from '../../../src/core/compress/image/cost.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { createCliEnvironment } from '../../support/cli.ts';
import { createLogStep, findMarkerHash, REQUEST_FORMATS, RETRIEVE_TOOL_NAME } from '../../support/conversations.ts';
import { createImageBlock, createImageStep, decodeImageBlock, sendImages } from '../../support/images.ts';
import { connectMcpClient } from '../../support/mcp.ts';
import { callServiceUrl, startProxy } from '../../support/service.ts';

const createSolidImage = (width, height, background = 'teal') =>
  sharp({ create: { width, height, channels: 3, background } })
    .png()
    .toBuffer();
const image = await createSolidImage(1400, 1120);
const step = createImageStep(image);
const startImageProxy = (options) => startProxy({ ...options, overrides: { images: true, ...options?.overrides } });

it.each([
  ['claude-opus-5-5', 1000, 1000, 1296],
  ['claude-opus-4-7', 1920, 1080, 2691],
  ['claude-opus-5-5', 3840, 2160, 4784],
  ['claude-sonnet-4-6', 1920, 1080, 1560],
  ['us.anthropic.claude-sonnet-4-20250514-v1:0', 3840, 2160, 1560],
  ['gpt-5.4', 1024, 1024, 1229],
])('%s bills %i by %i pixels as %i tokens', (model, width, height, tokens) => {
  expect(computeImageTokens({ width, height }, findImageBillingRule(model))).toBe(tokens);
});

it('an image is scaled down once, and the same bytes are replayed after a restart with images disabled', async () => {
  const first = await startImageProxy();
  const cacheControlStep = createImageStep(image, {
    result: [createImageBlock(image, { cache_control: { type: 'ephemeral' } })],
  });
  const [marker, { cache_control, ...scaledImage }] = await sendImages(first, [cacheControlStep]);
  expect(marker.text).toMatch(/^«Image scaled down from 1400x1120 to 756x605\./);
  expect(cache_control).toEqual({ type: 'ephemeral' });
  expect(await sharp(decodeImageBlock(scaledImage)).metadata()).toMatchObject({ width: 756, height: 605 });
  await first.close();

  const second = await startProxy({ home: first.home });
  const newStep = createImageStep(await createSolidImage(1400, 1120, 'red'));
  const { path, request, results } = REQUEST_FORMATS.anthropic;
  expect(results((await second.forwardRequest(path, request([step, newStep]))).json)).toEqual([
    [marker, scaledImage],
    newStep.result,
  ]);
});

it('the original is retrieved as an image over MCP, HTTP and the CLI, and is then forwarded unchanged', async () => {
  const proxy = await startImageProxy();
  const hash = findMarkerHash((await sendImages(proxy, [step]))[0].text);
  const data = image.toString('base64');
  const { content } = await (await connectMcpClient(proxy.home)).callTool({
    name: 'headroom_retrieve',
    arguments: { hash },
  });
  expect(content).toEqual([{ type: 'image', mimeType: 'image/png', data }]);
  expect((await (await proxy.post('/v1/retrieve', { hash })).json()).original_image.data).toBe(data);
  expect(
    spawnSync(process.execPath, [CLI_SCRIPT_PATH, 'retrieve', hash], { env: createCliEnvironment(proxy.home) }).stdout,
  ).toEqual(image);
  const storedOriginal = await callServiceUrl(proxy.home, `${proxy.url}/control/originals/${hash}`);
  expect(storedOriginal).toMatchObject({ picture: { data }, sentPicture: { mediaType: 'image/png' } });
  for (const repeatedStep of [
    createImageStep(image, { name: RETRIEVE_TOOL_NAME, input: { hash } }),
    { ...step, id: 'again' },
  ]) {
    expect(await sendImages(proxy, [step, repeatedStep])).toEqual(step.result);
  }
});

it("the ledger records an image and its retrieval with the provider's formula", async () => {
  const respond = (_request, response) =>
    response.setHeader('content-type', 'application/json').end('{"usage":{"input_tokens":900,"output_tokens":1}}');
  const proxy = await startImageProxy({ respond });
  const hash = findMarkerHash((await sendImages(proxy, [step]))[0].text);
  await sendImages(proxy, [step, createImageStep(image, { name: RETRIEVE_TOOL_NAME, input: { hash } })]);
  const getRequestRecord = (id) => callServiceUrl(proxy.home, `${proxy.url}/control/requests/${id}`);
  await expect.poll(() => getRequestRecord(2), { timeout: 15_000 }).toBeDefined();
  // The provider downscales the original to 44 by 35 patches. The compressed image costs 27 by 22, plus its marker.
  const [{ tokensBefore, tokensAfter, kind }] = (await getRequestRecord(1)).results;
  expect({ kind, tokensBefore }).toEqual({ kind: 'image', tokensBefore: 44 * 35 });
  expect(tokensAfter - 27 * 22).toBeGreaterThan(20);
  expect(tokensAfter - 27 * 22).toBeLessThan(80);
  expect((await getRequestRecord(1)).tokens.net).toBeGreaterThan(800);
  expect((await getRequestRecord(2)).results).toContainEqual(
    expect.objectContaining({ skipped: 'retrieved', tokensBefore }),
  );
});

it('Responses and Converse receive the image in their own wire format, alongside compressed text', async () => {
  const proxy = await startImageProxy();
  const data = image.toString('base64');
  const contentParts = [
    { type: 'input_image', image_url: `data:image/png;base64,${data}`, detail: 'high' },
    { type: 'input_text', text: createLogStep(1).result },
  ];
  expect(
    await sendImages(proxy, [{ ...createLogStep(1), result: contentParts }], { format: REQUEST_FORMATS.responses }),
  ).toEqual([
    { type: 'input_text', text: expect.stringContaining('scaled down') },
    { type: 'input_image', image_url: expect.stringMatching(/^data:image\/png;base64,iVBOR/), detail: 'high' },
    { type: 'input_text', text: expect.stringContaining('not shown') },
  ]);

  const content = [{ image: { format: 'png', source: { bytes: data } } }];
  const { json } = await proxy.forwardRequest('/model/anthropic.claude-opus-5-5/converse', {
    toolConfig: { tools: [{ toolSpec: { name: RETRIEVE_TOOL_NAME } }] },
    messages: [
      { role: 'assistant', content: [{ toolUse: { toolUseId: 'a', name: 'snap', input: {} } }] },
      { role: 'user', content: [{ toolResult: { toolUseId: 'a', content } }] },
    ],
  });
  expect(json.messages[1].content[0].toolResult.content).toEqual([
    { text: expect.stringContaining('scaled down') },
    { image: { format: 'png', source: { bytes: expect.stringMatching(/^iVBOR/) } } },
  ]);
});

describe('an image is forwarded unchanged', async () => {
  const clickTool = { name: 'click', input_schema: { properties: { x: { type: 'number' }, y: { type: 'number' } } } };
  const svgImage = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1400" height="1120"/>');
  const nonResizableImage = createImageBlock(image, { transformations: { oversized_image: 'error' } });
  const cases = {
    'with images disabled': { overrides: { images: false } },
    'at the lossless level': { overrides: { level: 'lossless' } },
    'at the observe level': { overrides: { level: 'observe' } },
    'without a retrieve tool': { retrieve: false },
    'with an injected retrieve tool, which returns only text': { retrieve: false, overrides: { injectRetrieve: true } },
    'for a model that bills per image': { body: { model: 'gemini-3-pro' } },
    'from computer use': { steps: [{ ...step, name: 'computer' }] },
    'from computer use in a script': { steps: [{ ...step, name: 'exec', input: 'image(await tools.computer())' }] },
    'where the agent can click by coordinates': { body: { tools: [{ name: RETRIEVE_TOOL_NAME }, clickTool] } },
    'when the question is about fine detail': { question: 'Is the border 1px or 2px?' },
    'when its sender forbids resizing': { steps: [{ ...step, result: [nonResizableImage] }] },
    'when it is small': { steps: [createImageStep(await createSolidImage(400, 300))] },
    'when it is truncated': { steps: [createImageStep(image.subarray(0, image.length >> 1))] },
    'when it is not an image': { steps: [createImageStep(Buffer.from('not an image'))] },
    'when its format is unsupported': { steps: [createImageStep(svgImage)] },
    'above 25 megapixels': { steps: [createImageStep(await createSolidImage(5001, 5000))] },
  };
  it.each(Object.entries(cases))('%s', async (_, { steps = [step], overrides, ...options }) => {
    const proxy = await startImageProxy({ overrides });
    if (overrides?.injectRetrieve) await sendImages(proxy, [], options);
    expect(await sendImages(proxy, steps, options)).toEqual(steps[0].result);
    expect(proxy.logLines).toEqual([]);
  });

  it('when the user sent it, or the provider has already received it', async () => {
    const { path, request } = REQUEST_FORMATS.anthropic;
    const body = request([step, { name: 'Bash', input: {}, result: 'ok' }], { question: [createImageBlock(image)] });
    expect((await (await startImageProxy()).forwardRequest(path, body)).json).toEqual(body);
  });
});
