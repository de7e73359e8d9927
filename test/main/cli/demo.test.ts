import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resolveDistPath } from '../../../src/main/platform/build-info.ts';
import { createTempDirectory } from '../../support/service.ts';

test('without a terminal the demo shows before, after and a retrieval, and leaves no file behind', () => {
  const directory = createTempDirectory();
  const env = { HOME: directory, HEADROOM_HOME: directory, TMPDIR: directory, TEMP: directory };
  const { status, stdout, stderr } = spawnSync(process.execPath, [resolveDistPath('main/demo.js')], {
    env,
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([0, '']);

  const [label, before, after, retrieval] = stdout.split(/^(?:Before|After|Retrieval):/m);
  const parseTokenCount = (section) => Number(/([\d,]+) tokens/.exec(section)[1].replace(',', ''));
  expect(label).toContain('synthetic traffic');
  expect(parseTokenCount(after)).toBeLessThan(parseTokenCount(before) / 4);
  expect(after).toContain('gateway timed out');
  expect(after).not.toContain('orders/7100 200');
  expect(retrieval).toContain('orders/7100 200');
  expect(readdirSync(directory)).toEqual([]);
});
