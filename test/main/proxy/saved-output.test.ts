import { linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readSavedOutput } from '../../../src/main/service/proxy/saved-output.ts';
import { findMarkerHash, generateServiceLog, sendSteps } from '../../support/conversations.ts';
import { createTempDirectory, startProxy } from '../../support/service.ts';
import { startTeam } from '../team/support.ts';

const LOG = generateServiceLog(0, 1700);

function writeFile(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** Returns a step whose result is Claude Code's preview of `LOG`, saved in a temporary configuration directory. */
function createTruncatedStep(preview = LOG.slice(0, 2000)) {
  const configDirectory = createTempDirectory();
  vi.stubEnv('CLAUDE_CONFIG_DIR', configDirectory);
  onTestFinished(() => vi.unstubAllEnvs());
  const path = writeFile(join(configDirectory, 'projects/shop/1/tool-results/a.txt'), LOG);
  const notice = `<persisted-output>\nOutput too large (100KB). Full output saved to: ${path}\n\nPreview (first 2KB):\n`;
  return {
    name: 'Bash',
    input: { command: 'kubectl logs shop' },
    result: `${notice}${preview}\n...\n</persisted-output>`,
  };
}

it('sends the compressed complete output in place of the preview, and retrieves all of it', async () => {
  const proxy = await startProxy();
  const [sent] = await sendSteps(proxy, [createTruncatedStep()]);
  expect(sent).toContain('ERROR payment 0 failed');
  expect(sent.length).toBeLessThan(3000);
  const response = await proxy.post('/v1/retrieve', { hash: findMarkerHash(sent) });
  expect((await response.json()).original_content).toBe(LOG);
});

it('ignores a file that the preview is not part of', async () => {
  const [sent] = await sendSteps(await startProxy(), [createTruncatedStep('text of a web page\n'.repeat(50))]);
  expect(sent).not.toContain('/orders/');
});

it('reads no file on a team gateway', async () => {
  const [sent] = await sendSteps((await startTeam()).ada, [createTruncatedStep()]);
  expect(sent).toContain('Preview (first 2KB)');
  expect(sent).not.toContain('ERROR payment');
});

it("reads only regular files in an agent's output directory", async () => {
  const userHome = createTempDirectory();
  const outputDirectory = join(userHome, '.claude/projects/shop/1/tool-results');
  const ownPath = writeFile(join(outputDirectory, 'a.txt'), 'output');
  const keyPath = writeFile(join(userHome, '.ssh/key'), 'secret');
  const transcriptPath = writeFile(join(userHome, '.claude/projects/shop/1.jsonl'), 'secret');
  symlinkSync(keyPath, join(outputDirectory, 'symbolic.txt'));
  linkSync(keyPath, join(outputDirectory, 'hard.txt'));
  const otherPaths = ['symbolic.txt', 'hard.txt', 'missing.txt', '../../../../../.ssh/key', ''].map(
    (name) => `${outputDirectory}/${name}`,
  );

  expect(await readSavedOutput(ownPath, {}, userHome)).toBe('output');
  for (const path of [keyPath, transcriptPath, 'a.txt', ...otherPaths])
    expect(await readSavedOutput(path, {}, userHome), path).toBeUndefined();
});
