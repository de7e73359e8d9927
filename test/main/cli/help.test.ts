import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { flattenCommandTree, getFullCommandName, listSubcommands } from '../../../src/main/cli/command-tree.ts';
import { createProgram } from '../../../src/main/cli/program.ts';
import { withProgressBar } from '../../../src/main/cli/progress.ts';
import { listSettingKeys } from '../../../src/main/settings/keys.ts';
import { settingsSchema } from '../../../src/main/settings/schema.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createTempDataPaths } from '../../support/service.ts';

const COMMANDS = flattenCommandTree(createProgram());
const LEAF_COMMANDS = COMMANDS.filter((command) => listSubcommands(command).length === 0);

function getHelpExamples(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split(/\nExamples?:\n/)[1] ?? '';
}

describe('every command', () => {
  it('has an example in its help', () => {
    expect(
      COMMANDS.filter((command) => !getHelpExamples(command).includes(getFullCommandName(command))).map(
        getFullCommandName,
      ),
    ).toEqual([]);
  });

  it('declares the flags that its examples use', () => {
    for (const command of LEAF_COMMANDS) {
      const usedFlags = getHelpExamples(command).match(/(?<= )--?[a-z][\w-]*/g) ?? [];
      expect(command.options.flatMap(({ short, long }) => [short, long])).toEqual(expect.arrayContaining(usedFlags));
    }
  });

  it('accepts --json, unless it prints no report', () => {
    const commandsWithoutJson = LEAF_COMMANDS.filter(({ options }) => !options.some(({ long }) => long === '--json'));
    expect(commandsWithoutJson.map(getFullCommandName)).toEqual(
      ['mcp serve', 'proxy', 'config set', 'config unset', 'completion'].map((name) => `headroom ${name}`),
    );
  });
});

it.each([
  ['--help', 0],
  ['--version', 0],
  ['', 2],
  ['compres', 2],
  ['config set level', 2],
  ['proxy --port many', 2],
  ['retrieve 0123456789abcd --page x', 2],
  ['memory add fact --scope everyone', 2],
  ['memory add fact --importance 5', 2],
  ['memory list --limit 0', 2],
  ['wrap codex --json', 2],
  ['stats', 0],
  ['retrieve 0123456789abcd', 1],
])('`headroom %s` exits with %i', (line, status) => {
  expect(runHeadroom(createTempDataPaths(), line.split(' ').filter(Boolean)).status).toBe(status);
});

it('draws progress without escape codes, which satisfies NO_COLOR', async () => {
  const stderr = { isTTY: true, write: vi.fn() };
  const stderrSpy = vi.spyOn(process, 'stderr', 'get').mockReturnValue(stderr);
  onTestFinished(() => stderrSpy.mockRestore());
  await withProgressBar('Reading', async (reportProgress) => reportProgress(1, 2));
  expect(stderr.write.mock.calls.join('')).toMatch(/^\rReading █+░+ 50%\r +\r$/);
});

describe('the documentation', () => {
  it('lists every command', () => {
    const page = readFileSync('docs/cli.md', 'utf8');
    const isListed = (command) =>
      new RegExp(`^\\| \`${getFullCommandName(command).slice('headroom '.length)}[ \`]`, 'm').test(page);
    expect(LEAF_COMMANDS.filter((command) => !isListed(command)).map(getFullCommandName)).toEqual([]);
  });

  it('lists every setting, with its default', () => {
    const rows = readFileSync('docs/settings.md', 'utf8').matchAll(/^\| `([\w.]+)` \| ([^|]+) \|/gm);
    const documentedDefaults = new Map([...rows].map(([, key, defaultValue]) => [key, defaultValue]));
    const defaults = settingsSchema.parse({});
    for (const key of listSettingKeys()) {
      const value = key.split('.').reduce((group, name) => group[name], defaults);
      const expected = typeof value === 'object' ? expect.any(String) : value === undefined ? 'none' : `\`${value}\``;
      expect(documentedDefaults.get(key), `${key} in docs/settings.md`).toEqual(expected);
    }
  });
});
