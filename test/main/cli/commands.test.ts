import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createCliEnvironment, runHeadroom, spawnProxy } from '../../support/cli.ts';
import { createLogStep, findMarkerHash, generateServiceLog, REQUEST_FORMATS } from '../../support/conversations.ts';
import { generateSourceLines } from '../../support/file-steps.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

function expectOneLineError({ status, stdout, stderr }, cause) {
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(cause)]);
}

describe('compress and retrieve', () => {
  it('compress standard input, and return the original in full or in part', () => {
    const home = createTempDataPaths();
    const input = `\ufeff${generateServiceLog().replaceAll('\n', '\r\n')}`;
    const { stdout, stderr } = runHeadroom(home, ['compress'], { input });
    expect(stderr).toBe('');
    expect(stdout).toContain('ERROR payment 0 failed');
    expect(stdout.length).toBeLessThan(input.length / 5);
    expect(runHeadroom(home, ['retrieve', findMarkerHash(stdout)]).stdout).toBe(input);
    expect(runHeadroom(home, ['retrieve', findMarkerHash(stdout), '--lines', '78-78']).stdout).toContain('/orders/77 ');
  });

  it('count the rows of an original by a field', () => {
    const home = createTempDataPaths();
    const rows = Array.from({ length: 900 }, (_, id) => ({
      id,
      status: id % 100 === 7 ? 500 : 200,
      path: `/orders/${id}`,
    }));
    const { hash } = JSON.parse(runHeadroom(home, ['compress', '--json'], { input: JSON.stringify(rows) }).stdout);
    expect(runHeadroom(home, ['retrieve', hash, '--count-by', 'status', '--where', 'status=500']).stdout).toMatch(
      /500\D+9\b|\b9\D+500/,
    );
  });

  it('leave a source file unchanged, and report the skip reason in JSON', () => {
    const home = createTempDataPaths();
    const [file, text] = [join(home.directory, 'app.ts'), generateSourceLines(1).join('\n')];
    writeFileSync(file, text);
    expect(runHeadroom(home, ['compress', file])).toMatchObject({
      stdout: text,
      stderr: expect.stringContaining('pass it on standard input'),
    });
    expect(JSON.parse(runHeadroom(home, ['compress', file, '--json']).stdout)).toMatchObject({
      tokens_saved: 0,
      skipped: 'no-gain',
    });
  });

  it.each([
    [['compress', 'missing.log'], '', 'Cannot use missing.log: no such file or directory.'],
    [['compress', 'docs'], '', 'Cannot use docs: it is a directory'],
    [['compress'], Buffer.from([0xff, 0xfe, 0x41, 0]), 'not UTF-8'],
    [['retrieve', '0123456789abcd'], '', 'Run the tool again'],
  ])('%j fails in one line', (args, input, cause) => {
    expectOneLineError(runHeadroom(createTempDataPaths(), args, { input }), cause);
  });
});

describe('a file that cannot be used', () => {
  it.each([
    ['memory import docs', 'Cannot use docs: it is a directory'],
    ['memory export docs', 'docs: it is a directory'],
    ['skill export LICENSE', 'LICENSE: a file of that name already exists'],
  ])('is reported by `%s`', (line, cause) => {
    expectOneLineError(runHeadroom(createTempDataPaths(), line.split(' ')), cause);
  });

  it('is not imported if it is not UTF-8', () => {
    const input = Buffer.from('{"content": "Zoë owns the café"}', 'latin1');
    expectOneLineError(runHeadroom(createTempDataPaths(), ['memory', 'import', '-'], { input }), 'not UTF-8');
  });
});

it('savings counts a request that has only just ended', async () => {
  const home = createTempDataPaths();
  const provider = await startMockProvider();
  const { url } = await spawnProxy(home, ['--upstream', provider.url]);
  const { path, request } = REQUEST_FORMATS.anthropic;
  await (await fetch(url + path, { method: 'POST', body: JSON.stringify(request([createLogStep(1)])) })).text();
  expect(runHeadroom(home, ['savings']).stdout).toContain('over 1 request');
});

it('`npm run headroom` resolves paths against the invoking directory', () => {
  const cwd = createTempDirectory();
  writeFileSync(join(cwd, 'note.txt'), 'here');
  const line = `npm --prefix "${process.cwd()}" run --silent headroom -- compress note.txt`;
  expect(execSync(line, { cwd, env: createCliEnvironment(createTempDataPaths()), encoding: 'utf8' })).toBe('here');
});

describe('config', () => {
  it('changes one key and keeps comments, in a file with a BOM and CRLF', () => {
    const home = createTempDataPaths();
    writeFileSync(home.settings, '\ufeff{\r\n  // mine\r\n  "level": "lossless",\r\n}\r\n');
    runHeadroom(home, ['config', 'set', 'retention.originalDays', '7']);
    expect(readFileSync(home.settings, 'utf8')).toContain('// mine\r\n');
    expect(JSON.parse(runHeadroom(home, ['config', '--json']).stdout)).toMatchObject({
      level: 'lossless',
      retention: { originalDays: 7, formDays: 30 },
    });
    expect(runHeadroom(home, ['config', 'get', 'level'], { env: { HEADROOM_LEVEL: 'observe' } }).stdout).toBe(
      'observe\n',
    );
  });

  it('rejects an invalid value, an unknown key and an invalid file, and changes nothing', () => {
    const home = createTempDataPaths();
    expectOneLineError(runHeadroom(home, ['config', 'set', 'level', 'turbo']), 'lossless');
    expectOneLineError(runHeadroom(home, ['config', 'set', 'levle', 'lossless']), 'levle');
    writeFileSync(home.settings, '{\n"level": lossless\n}');
    expectOneLineError(runHeadroom(home, ['config', 'set', 'level', 'lossless']), 'line 2');
    expect(readFileSync(home.settings, 'utf8')).toBe('{\n"level": lossless\n}');
    writeFileSync(home.settings, '[]');
    expectOneLineError(runHeadroom(home, ['config', 'set', 'level', 'lossless']), 'expected an object');
  });

  it('accepts model and upstream names that contain dots', () => {
    const home = createTempDataPaths();
    runHeadroom(home, ['config', 'set', 'prices.gpt-5.4', '{"input": 2, "output": 10}']);
    runHeadroom(home, ['config', 'set', 'prices.gpt-5.4.cacheRead', '0.2']);
    runHeadroom(home, ['config', 'set', 'upstreams.llm.corp', 'http://127.0.0.1:9']);
    expect(JSON.parse(readFileSync(home.settings, 'utf8'))).toEqual({
      prices: { 'gpt-5.4': { input: 2, output: 10, cacheRead: 0.2 } },
      upstreams: { 'llm.corp': 'http://127.0.0.1:9' },
    });
    expect(runHeadroom(home, ['config', 'get', 'prices.gpt-5.4.output']).stdout).toBe('10\n');
  });

  it.each([
    ['set levle lossless', 'Unknown setting "levle". Did you mean level?'],
    ['get originalDays', 'Did you mean retention.originalDays?'],
    ['unset keepwarm', 'Did you mean keepWarm?'],
    ['set color red', 'Valid keys: level, paused'],
  ])('%s suggests valid keys', (line, suggestion) => {
    expectOneLineError(runHeadroom(createTempDataPaths(), ['config', ...line.split(' ')]), suggestion);
  });

  it('removes a misspelled key from the file', () => {
    const home = createTempDataPaths();
    writeFileSync(home.settings, '{"levle": "lossless"}');
    runHeadroom(home, ['config', 'unset', 'levle']);
    expect(JSON.parse(runHeadroom(home, ['config', 'list']).stdout).level).toBe('balanced');
  });

  it.each([
    ['Bash', ['Bash']],
    ['Bash, mcp__*,', ['Bash', 'mcp__*']],
    ['["a,b"]', ['a,b']],
  ])('reads %j as a list', (text, list) => {
    const home = createTempDataPaths();
    runHeadroom(home, ['config', 'set', 'neverTouch', text]);
    expect(JSON.parse(readFileSync(home.settings, 'utf8'))).toEqual({ neverTouch: list });
  });

  it('repairs an invalid value in the file', () => {
    const home = createTempDataPaths();
    writeFileSync(home.settings, '{"level": "turbo"}');
    expect(runHeadroom(home, ['config', 'set', 'level', 'lossless']).status).toBe(0);
    expect(runHeadroom(home, ['config', 'get', 'level']).stdout).toBe('lossless\n');
  });

  it('applies to a running service', async () => {
    const home = createTempDataPaths();
    const { url } = await spawnProxy(home, []);
    runHeadroom(home, ['config', 'set', 'paused', 'true']);
    await vi.waitFor(async () => expect((await (await fetch(`${url}/health`)).json()).config.paused).toBe(true), 5000);
  });
});

describe('proxy', () => {
  it('reports a port in use in one line', async () => {
    const { port } = new URL((await startMockProvider()).url);
    expectOneLineError(runHeadroom(createTempDataPaths(), ['proxy', '--port', port]), `Port ${port} is taken`);
  });

  it('names its own service if that has the port', async () => {
    const home = createTempDataPaths();
    const { url } = await spawnProxy(home, []);
    expectOneLineError(runHeadroom(home, ['proxy', '--port', new URL(url).port]), `already running at ${url}`);
  });

  it('rejects itself as upstream in one line', () => {
    expectOneLineError(
      runHeadroom(createTempDataPaths(), ['proxy', '--port', '18787', '--upstream', 'http://localhost:18787']),
      'is Headroom itself',
    );
  });
});

it('a persistent wrap that routes nothing yet lists the manual steps', () => {
  const home = createTempDataPaths();
  mkdirSync(join(home.directory, '.gemini'));
  writeFileSync(join(home.directory, '.gemini', 'settings.json'), '{}');
  runHeadroom(home, ['config', 'set', 'port', '0']);
  onTestFinished(() => runHeadroom(home, ['stop', '--now']));
  expect(runHeadroom(home, ['wrap', 'gemini', '--lasting']).stdout).toMatch(/after the manual steps below.*\nTo do: /);
});
