import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { findMarkerHash } from '../../support/conversations.ts';
import { claude, codex } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

const createExecCall = (input) => ({ name: 'exec', input });
const FACT = { content: 'Releases are signed by CI' };

const CASES = [
  {
    agent: claude,
    flags: ['mcp__headroom__memory_save'],
    view: (file_path) => ({ name: 'Read', input: { file_path } }),
    retrieve: claude.retrieve,
    save: { name: 'mcp__headroom__memory_save', input: FACT },
  },
  {
    agent: codex,
    flags: codex.requireServerFlags,
    view: (path) => createExecCall(`image(await tools.view_image(${JSON.stringify({ path })}))`),
    retrieve: (hash) =>
      createExecCall(`image((await tools.mcp__headroom__headroom_retrieve({ hash: "${hash}" })).content[0])`),
    save: createExecCall(`text(await tools.mcp__headroom__memory_save(${JSON.stringify(FACT)}))`),
  },
];

async function getImageWidths({ body }) {
  const images = JSON.stringify(body).match(/iVBOR[\w+/=]+/g);
  return Promise.all(images.map(async (data) => (await sharp(Buffer.from(data, 'base64')).metadata()).width));
}

for (const { agent, flags, view, retrieve, save } of CASES) {
  describe.skipIf(isAgentMissing(agent.id))(agent.id, () => {
    test('receives a scaled image, retrieves its original, and saves a fact with its id as the source', async () => {
      const { sandbox, runSession, runCli } = await setUpAgent(agent);
      const path = join(sandbox.cwd, 'shot.png');
      await sharp({ create: { width: 1400, height: 900, channels: 3, background: 'teal' } }).toFile(path);
      for (const feature of ['images', 'memory']) await runCli('config', 'set', feature, 'true');

      const script = [() => view(path), (result) => retrieve(findMarkerHash(result)), () => save];
      const turns = await runSession(script, ['wrap', agent.id], flags);
      const [scaledWidth, originalWidth] = await getImageWidths(turns.at(-1));
      expect(scaledWidth).toBeLessThan(800);
      expect(originalWidth).toBe(1400);
      expect(JSON.parse(await runCli('memory', 'list', '--json'))).toMatchObject([{ ...FACT, source: agent.id }]);
    });
  });
}
