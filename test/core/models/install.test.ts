import { hash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { getModelState, installModel, removeModel } from '../../../src/core/models/installation.ts';
import { getModelManifest } from '../../../src/core/models/manifest.ts';
import { createDirectorySource, createHubSource } from '../../../src/core/models/sources.ts';
import { generateParagraphs } from '../../support/articles.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

const createModelFile = (path, text) => ({ path, bytes: text.length, sha256: hash('sha256', text) });
const model = {
  name: 'tiny',
  repository: 'acme/tiny',
  revision: 'abc',
  files: { weights: createModelFile('onnx/model.onnx', 'weights'), tokenizer: createModelFile('tokenizer.json', '{}') },
};

async function startMockHub(files) {
  const server = createServer(({ url }, response) => {
    const body = files[url.replace('/acme/tiny/resolve/abc/', '')];
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return createHubSource(model, `http://127.0.0.1:${server.address().port}`);
}

it('downloads a model with progress, detects corruption, and removes it with its directory', async () => {
  const { models } = createTempDataPaths();
  const progress = [];
  await installModel(
    models,
    model,
    await startMockHub({ 'onnx/model.onnx': 'weights', 'tokenizer.json': '{}' }),
    (bytes) => progress.push(bytes),
  );
  expect(progress).toEqual([7, 9]);
  expect(await getModelState(models, model)).toBe('installed');
  writeFileSync(join(models, 'tiny', 'tokenizer.json'), '[]');
  expect(await getModelState(models, model)).toBe('damaged');
  expect(await removeModel(models, model)).toBe(true);
  expect(existsSync(models)).toBe(false);
});

it.each([
  [{ 'onnx/model.onnx': 'Weights', 'tokenizer.json': '{}' }, 'checksum'],
  [{ 'onnx/model.onnx': 'weights and more', 'tokenizer.json': '{}' }, 'checksum'],
  [{ 'onnx/model.onnx': 'weights' }, 'tokenizer.json: status 404'],
])('writes no files when the hub serves %o', async (files, message) => {
  const { models } = createTempDataPaths();
  await expect(installModel(models, model, await startMockHub(files), () => {})).rejects.toThrow(message);
  expect(existsSync(models)).toBe(false);
});

it('installs from a directory, and reports a missing file', async () => {
  const [{ models }, sourceDirectory] = [createTempDataPaths(), createTempDirectory()];
  writeFileSync(join(sourceDirectory, 'model.onnx'), 'weights');
  await expect(installModel(models, model, createDirectorySource(sourceDirectory), () => {})).rejects.toThrow(
    'has no tokenizer.json',
  );
  writeFileSync(join(sourceDirectory, 'tokenizer.json'), '{}');
  await installModel(models, model, createDirectorySource(sourceDirectory), () => {});
  expect(await getModelState(models, model)).toBe('installed');
});

it('falls back to lexical scores for a corrupt model, and lists it as damaged', () => {
  const home = createTempDataPaths();
  const input = generateParagraphs(60, 'The lighthouse was designed by Ida Brandt.').join('\n\n');
  const runCompressCommand = () =>
    runHeadroom(home, ['compress', '-q', 'Who designed the lighthouse?'], { input }).stdout;
  const lexicalOutput = runCompressCommand();
  mkdirSync(join(home.models, getModelManifest().name), { recursive: true });
  expect(lexicalOutput).toContain('sentences not shown');
  expect(runCompressCommand()).toBe(lexicalOutput);
  expect(JSON.parse(runHeadroom(home, ['models', 'list', '--json']).stdout)[0].state).toBe('damaged');
});

it.each([
  [['install', 'gpt'], {}, 'Choose from: all-MiniLM-L6-v2'],
  [['install'], { HEADROOM_OFFLINE: '1' }, '--from DIRECTORY'],
])('rejects `models %s` in one line', (args, env, message) => {
  const { status, stderr } = runHeadroom(createTempDataPaths(), ['models', ...args], { env });
  expect(status).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(message)]);
});
