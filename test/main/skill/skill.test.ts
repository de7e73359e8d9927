import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { OUTPUT_SHAPER_PROMPTS } from '../../../src/core/extras/output-shaper.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createLogStep, findMarkerHash, generateServiceLog, REQUEST_FORMATS } from '../../support/conversations.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

const generateList = (length, createItem) => Array.from({ length }, (_, index) => createItem(index));

/** Exports the skill to an empty directory with no node_modules, and runs it with an empty environment. */
function exportTestSkill() {
  const cwd = createTempDirectory();
  expect(runHeadroom(createTempDataPaths(), ['skill', 'export', cwd]).status).toBe(0);
  const runScript = (args, input) =>
    spawnSync(process.execPath, ['scripts/headroom.mjs', ...args], { cwd, input, env: {}, encoding: 'utf8' });
  return { cwd, runScript, readFile: (name) => readFileSync(join(cwd, name), 'utf8') };
}

const orders = generateList(500, (id) => ({
  id,
  state: id === 250 ? 'failed' : 'paid',
  note: `parcel number ${id * 7}`,
}));
const generateHandler = (n) =>
  `def handler_${n}(x):\n${generateList(8, (k) => `    x = x * ${k} + ${n}\n`).join('')}    return x\n`;

const TEXTS = [
  { text: JSON.stringify(orders, null, 2), expectedText: 'failed' },
  { text: `\uFEFF${generateServiceLog(0).replaceAll('\n', '\r\n')}`, expectedText: 'card processor refused' },
  {
    text: generateList(90, (n) => `src/shop/orders/cart${n >> 5}.ts:${n + 1}:  total(${n});`).join('\n'),
    expectedText: 'total(7)',
  },
  {
    text: generateList(30, generateHandler).join('\n'),
    expectedText: 'def handler_17(x):',
    file: 'shop.py',
    flags: ['--level', 'aggressive'],
  },
];

test('with only Node, compresses JSON, a log, search results and code, and retrieves each exactly', () => {
  const { cwd, runScript, readFile } = exportTestSkill();
  for (const { text, expectedText, file, flags = [] } of TEXTS) {
    if (file) writeFileSync(join(cwd, file), text);
    const { stdout, stderr } = runScript(['compress', ...flags, file ?? '-'], text);
    expect(stdout, stderr).toContain(expectedText);
    expect(stdout.length).toBeLessThan(text.length * 0.6);
    const name = hash('sha256', text);
    expect(readFile(`.headroom-cache/${name}.txt`)).toBe(text);
    expect(runScript(['retrieve', findMarkerHash(stdout) ?? name]).stdout).toBe(text);
  }
  const [json, , , code] = TEXTS.map(({ text }) => hash('sha256', text).slice(0, 14));
  expect(runScript(['retrieve', json, '--where', 'id=333']).stdout).toContain('parcel number 2331');
  expect(runScript(['retrieve', code, '--symbol', 'handler_17']).stdout).toContain('x * 3 + 17');
  expect(runScript(['compress', 'shop.py']).stdout).toBe(TEXTS[3].text);
});

test('compresses a history, and keeps its shape and prefix', () => {
  const { runScript } = exportTestSkill();
  const { request, results } = REQUEST_FORMATS.chat;
  const compressHistory = (steps) => JSON.parse(runScript(['history'], JSON.stringify(request(steps))).stdout);
  const [short, long] = [compressHistory([createLogStep(0)]), compressHistory([createLogStep(0), createLogStep(1)])];
  expect(long.messages.slice(0, 3)).toEqual(short.messages);
  expect(long.tools).toEqual(request([]).tools);
  expect(runScript(['retrieve', findMarkerHash(results(long)[1])]).stdout).toBe(generateServiceLog(1));
});

test('passes small text through, and reports invalid input in one line', () => {
  const { cwd, runScript } = exportTestSkill();
  expect(runScript([], 'short').stdout).toBe('short');
  for (const args of [['history'], ['retrieve', '../SKILL'], ['compress', 'absent.log']]) {
    expect(runScript(args, '{oops')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^headroom: .*\n$/),
    });
  }
  writeFileSync(join(cwd, '.headroom-cache'), 'in the way');
  expect(runScript([], generateServiceLog(0))).toMatchObject({ status: 1, stdout: '' });
});

test('contains the rules, prompts, examples and license notices', () => {
  const { readFile } = exportTestSkill();
  expect(readFile('SKILL.md')).toMatch(/^---\nname: headroom\ndescription: .+\n/);
  for (const name of ['SKILL.md', 'AGENTS.md', 'CLAUDE.md']) {
    expect(readFile(name)).toContain('node scripts/headroom.mjs compress');
    expect(readFile(name)).toContain(OUTPUT_SHAPER_PROMPTS[2]);
  }
  expect(readFile('prompts/L4.md')).toContain(OUTPUT_SHAPER_PROMPTS[4]);
  expect(readFile('examples.md')).toContain('headroom_retrieve hash=');
  expect(readFile('NOTICE')).toContain('original Headroom');
  expect(readFile('scripts/LICENSES.txt')).toContain('== web-tree-sitter');
});

test("exporting into a project adds one instruction block, and overwrites none of the project's files", () => {
  const [home, project, other] = [createTempDataPaths(), createTempDirectory(), createTempDirectory()];
  writeFileSync(join(project, 'AGENTS.md'), '# Mine\n');
  for (const _ of [1, 2]) expect(runHeadroom(home, ['skill', 'export', project]).status).toBe(0);
  const instructions = readFileSync(join(project, 'AGENTS.md'), 'utf8');
  expect(instructions.match(/^# .*/gm)).toEqual(['# Mine', expect.stringContaining('Headroom')]);

  writeFileSync(join(other, 'NOTICE'), 'Mine');
  expect(runHeadroom(home, ['skill', 'export', other]).stderr).toContain('NOTICE already exists');
  expect(readdirSync(other)).toEqual(['NOTICE']);
});

test('an installed skill refers to its script by absolute path', () => {
  const home = createTempDataPaths();
  runHeadroom(home, ['skill', 'install', 'claude']);
  const skill = readFileSync(join(home.directory, '.claude/skills/headroom/SKILL.md'), 'utf8');
  expect(existsSync(/node '(.+)' retrieve/.exec(skill)[1])).toBe(true);
  expect(runHeadroom(home, ['skill', 'install', 'aider']).stderr).toContain('skill export');
});
