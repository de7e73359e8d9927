import { lstatSync, readdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { extname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PINNED_AGENTS } from '../../../scripts/pinned-agents.mjs';
import { listJournaledAgentIds } from '../../../src/main/agents/journal.ts';
import { prepareLaunch } from '../../../src/main/agents/launch.ts';
import { applyConfigPlan, planConfigChanges, previewConfigPlan } from '../../../src/main/agents/persistent-wrap.ts';
import { AGENT_PROFILES } from '../../../src/main/agents/profiles/index.ts';
import { getAgentStatus } from '../../../src/main/agents/status.ts';
import { createSandboxHome } from '../../support/sandbox.ts';
import { GATEWAY_URL, USER_FILES } from './user-files.ts';

const WRAP = { wrap: 'proxy' };
const UNWRAP = { wrap: undefined };

/** Contract tests for every agent profile. */
describe.for(AGENT_PROFILES)('$id', (profile) => {
  function setUpAgentFiles(encodeText = (text) => text) {
    const sandbox = createSandboxHome();
    const files = Object.entries(USER_FILES[profile.id]).map(([name, text]) => [name, encodeText(text)]);
    sandbox.write(Object.fromEntries(files));
    const installation = sandbox.createInstallation();
    const upstreams = {};
    const applyState = (desiredState) =>
      applyConfigPlan(installation, planConfigChanges(installation, profile, desiredState), (added) =>
        Object.assign(upstreams, added),
      );
    return { sandbox, installation, applyState, upstreams, firstFile: files[0][0], before: sandbox.readAllFiles() };
  }

  test('is detected, is wrapped as previewed, and reports the new status', async () => {
    const { sandbox, installation, applyState, upstreams, before } = setUpAgentFiles();
    expect(getAgentStatus(installation, profile)).toMatchObject({ detected: true, wrapped: false, retrieval: false });
    const preview = previewConfigPlan(installation, planConfigChanges(installation, profile, WRAP));
    expect(sandbox.readAllFiles()).toEqual(before);

    await applyState(WRAP);

    const changedFiles = Object.entries(sandbox.readAllFiles()).filter(
      ([name, text]) => text !== before[name] && !/\.wants/.test(name),
    );
    const changedPaths = changedFiles.map(([name]) => sandbox.resolvePath(name));
    if (Object.keys(upstreams).length > 0) changedPaths.push(installation.paths.settings);
    expect(preview.map(({ path }) => path).sort()).toEqual(changedPaths.sort());
    expect(getAgentStatus(installation, profile)).toMatchObject({
      wrapped: true,
      retrieval: !!profile.getRetrievalEdits,
      problem: undefined,
    });
  });

  test.runIf(profile.getRoutingEdits)("registers the user's gateway as an upstream", async () => {
    const { sandbox, installation, applyState, upstreams } = setUpAgentFiles();
    await applyState(WRAP);
    const [name] = Object.entries(upstreams).find(([, url]) => url.startsWith(GATEWAY_URL)) ?? [];
    const allContent = Object.values(sandbox.readAllFiles()).join();
    if (profile.id === 'aider') return expect(allContent).toContain(`${installation.url}/v1`);
    expect(allContent).toContain(`${installation.url}/u/${name}`);
    expect(allContent).not.toContain(GATEWAY_URL);
  });

  test.for([
    ['plain', (text) => text],
    ['BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])("restores the original plus the user's edit after two wraps and an unwrap (%s)", async ([, encodeText]) => {
    const { sandbox, applyState, firstFile, before } = setUpAgentFiles(encodeText);
    const applyUserEdit = (text) => text.replace('mine', 'my own');
    await applyState(WRAP);
    await applyState(WRAP);
    sandbox.write({ [firstFile]: applyUserEdit(sandbox.read(firstFile)) });
    await applyState(UNWRAP);

    expect(applyUserEdit(before[firstFile])).not.toBe(before[firstFile]);
    expect(sandbox.readAllFiles()).toEqual({ ...before, [firstFile]: applyUserEdit(before[firstFile]) });
    expect(listJournaledAgentIds(sandbox.home)).toEqual([]);
  });

  test('keeps a symlink, and the permissions of its target', async () => {
    const { sandbox, applyState, firstFile } = setUpAgentFiles();
    const target = join(sandbox.root, `dotfile${extname(firstFile)}`);
    renameSync(sandbox.resolvePath(firstFile), target);
    symlinkSync(target, sandbox.resolvePath(firstFile));
    await applyState(WRAP);
    expect(lstatSync(sandbox.resolvePath(firstFile)).isSymbolicLink()).toBe(true);
    expect(statSync(target).mode & 0o777).toBe(0o644);
  });

  test('leaves an empty home empty', async () => {
    const sandbox = createSandboxHome();
    for (const desiredState of [WRAP, UNWRAP])
      await applyConfigPlan(
        sandbox.createInstallation(),
        planConfigChanges(sandbox.createInstallation(), profile, desiredState),
      );
    expect(readdirSync(sandbox.userHome).filter((name) => name !== '.config')).toEqual([]);
    expect(sandbox.readAllFiles()).toEqual({});
  });

  test.runIf(profile.buildLaunch)('launches with the project proxy URL, and changes no user file', () => {
    const { sandbox, installation, before } = setUpAgentFiles();
    const tempDirectory = sandbox.env.TMPDIR;
    const { args, env } = prepareLaunch(installation, profile, { args: ['a prompt'], tempDirectory });
    const tempFiles = readdirSync(tempDirectory).map((name) => sandbox.read(join('..', 'tmp', name)));
    expect(JSON.stringify([args, env, tempFiles])).toContain(`${installation.url}/p/${encodeURIComponent('项目 one')}`);
    expect(args.at(-1)).toBe('a prompt');
    expect(sandbox.readAllFiles()).toEqual(before);
  });

  test('declares the pinned version as its tested version', () => {
    expect(profile.testedVersion).toBe(PINNED_AGENTS[profile.id]?.version);
  });
});
