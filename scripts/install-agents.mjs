// Installs the agents that the end-to-end tests run: node scripts/install-agents.mjs [AGENT...]
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getAgentDirectory, PINNED_AGENTS } from './pinned-agents.mjs';

/** aider 0.86 requires Python below 3.13, and OpenHands requires 3.12. */
const PYTHON = process.env.HEADROOM_TEST_PYTHON || 'python3.12';

const runCommand = (command, ...args) => execFileSync(command, args, { stdio: 'inherit' });

const INSTALLERS = {
  npm: (directory, name, version) =>
    runCommand('npm', 'install', '--silent', '--ignore-scripts', '--prefix', directory, `${name}@${version}`),
  pip(directory, name, version) {
    runCommand(PYTHON, '-m', 'venv', directory);
    runCommand(join(directory, 'bin/pip'), 'install', '--quiet', '--disable-pip-version-check', `${name}==${version}`);
  },
};

const requestedIds = process.argv.slice(2);
const defaultIds = Object.keys(PINNED_AGENTS).filter((id) => !PINNED_AGENTS[id].optional);
for (const id of requestedIds.length > 0 ? requestedIds : defaultIds) {
  if (!PINNED_AGENTS[id])
    throw new Error(`Unknown agent "${id}". Expected one of: ${Object.keys(PINNED_AGENTS).join(', ')}.`);
  const { registry, name, version } = PINNED_AGENTS[id];
  const markerFile = join(getAgentDirectory(id), 'installed');
  if (existsSync(markerFile)) continue;
  console.log(`Installing ${name} ${version} into ${getAgentDirectory(id)}`);
  INSTALLERS[registry](getAgentDirectory(id), name, version);
  writeFileSync(markerFile, '');
}
