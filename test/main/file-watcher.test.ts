import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { watchFiles } from '../../src/main/platform/file-watcher.ts';
import { writeFileAtomically } from '../../src/main/platform/files.ts';
import { createTempDirectory } from '../support/service.ts';

/** The poll's interval is fake, so that only an event or `advanceTimersByTime` can report a change. */
function startWatching(path) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const onChange = vi.fn();
  const stopWatching = watchFiles([path], onChange);
  onTestFinished(() => {
    stopWatching();
    vi.useRealTimers();
  });
  return onChange;
}

it('reports a file that is created, replaced and deleted, without polling', async () => {
  const path = join(createTempDirectory(), 'settings.json');
  const onChange = startWatching(path);
  for (const change of [() => writeFileSync(path, '1'), () => writeFileAtomically(path, '2'), () => rmSync(path)]) {
    await new Promise((resolve) => {
      onChange.mockImplementationOnce(resolve);
      change();
    });
  }
  expect(onChange).toHaveBeenCalledTimes(3);
});

it("polls for a link's target, and reports each change once", () => {
  const [target, path] = [join(createTempDirectory(), 'dotfile.json'), join(createTempDirectory(), 'settings.json')];
  writeFileSync(target, '1');
  symlinkSync(target, path);
  const onChange = startWatching(path);
  writeFileSync(target, '22');
  vi.advanceTimersByTime(20_000);
  expect(onChange).toHaveBeenCalledOnce();
});

it('polls for a file whose directory does not exist yet', () => {
  const directory = join(createTempDirectory(), 'later');
  const onChange = startWatching(join(directory, 'settings.json'));
  mkdirSync(directory);
  writeFileSync(join(directory, 'settings.json'), '1');
  vi.advanceTimersByTime(5000);
  expect(onChange).toHaveBeenCalledOnce();
});

it('reports a change that follows a write to another file, without polling', async () => {
  const directory = createTempDirectory();
  const onChange = startWatching(join(directory, 'settings.json'));
  await new Promise((resolve) => {
    onChange.mockImplementationOnce(resolve);
    writeFileSync(join(directory, 'store.db-wal'), '1');
    writeFileSync(join(directory, 'settings.json'), '1');
  });
  expect(onChange).toHaveBeenCalledOnce();
});
