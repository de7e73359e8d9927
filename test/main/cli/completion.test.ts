import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { SCRIPT_BUILDERS } from '../../../src/main/cli/commands/completion/scripts.ts';
import { buildCompletionSpecs } from '../../../src/main/cli/commands/completion/specs.ts';
import { createProgram } from '../../../src/main/cli/program.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

const SPECS = buildCompletionSpecs(createProgram());

const formatShellArray = (line) =>
  `(${line
    .split(' ')
    .map((word) => `'${word}'`)
    .join(' ')})`;

/** Shell code that loads `script` and prints the completions for `line`. zsh's builtins need a prompt, so are stubbed. */
const COMPLETION_DRIVERS = {
  bash: (script, line) => `${script}
    COMP_WORDS=${formatShellArray(line)}; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _headroom; echo "\${COMPREPLY[@]}"`,
  zsh: (script, line) => `compdef() {}; compadd() { shift; print -- \${(M)@:#$words[CURRENT]*} }
    ${script}
    words=${formatShellArray(line)}; CURRENT=$#words; _headroom`,
  fish: (script, line) => `${script}
    complete -C '${line}'`,
};

describe.each(Object.keys(COMPLETION_DRIVERS))('in %s', (shell) => {
  it.skipIf(!which.sync(shell, { nothrow: true })).each([
    ['headroom unw', ['unwrap']],
    ['headroom mcp ', ['install', 'serve', 'status', 'uninstall']],
    ['headroom mcp install --dr', ['--dry-run']],
    ['headroom wrap --lasting cla', ['claude']],
    ['headroom compress a.log --level ', ['aggressive', 'balanced', 'lossless']],
    ['headroom config set retention.form', ['retention.formDays']],
    ['headroom config set level l', ['lossless']],
    ['headroom config set paused ', ['false', 'true']],
    ['headroom skill install c', ['claude', 'codex', 'copilot']],
    ['headroom compress ', []],
    ['headroom wrap claude -- --la', []],
  ])('"%s" completes to %j', (line, expected) => {
    const env = { PATH: process.env.PATH, HOME: createTempDirectory() };
    const input = COMPLETION_DRIVERS[shell](SCRIPT_BUILDERS[shell](SPECS), line);
    const output = execFileSync(shell, ['-c', input], { cwd: createTempDirectory(), env, encoding: 'utf8' });
    expect(output.split(/\s+/).filter(Boolean).sort()).toEqual(expected);
  });
});

it('is printed by the command', () => {
  expect(runHeadroom(createTempDataPaths(), ['completion', 'bash']).stdout).toBe(`${SCRIPT_BUILDERS.bash(SPECS)}\n`);
});
