import { expect, it } from 'vitest';
import { classifyToolCall } from '../../../src/core/tool-call/index.ts';
import { createBashCall } from '../../support/compress.ts';

it.each([
  ['cd app; npx vitest run 2>&1 | tail -40', { actions: ['build'], programs: ['vitest run'], hasExplicitLimit: true }],
  ['CI=1 timeout 60 uv run --frozen pytest -x', { actions: ['build'], programs: ['pytest'] }],
  ['python3 -m pytest tests', { actions: ['build'] }],
  ['./gradlew build', { actions: ['build'] }],
  [
    `bash -lc "sed -n '1,80p' 'my app/a.go' && git --no-pager diff"`,
    { actions: ['read', 'diff'], files: ['my app/a.go'] },
  ],
  ['nl -ba a.py | sed -n 5,9p', { actions: ['read'], files: ['a.py'], numbering: 'nl' }],
  ['git -C repo show HEAD~1:src/a.c', { actions: ['read'], files: ['src/a.c'] }],
  ['rg -n -g "*.ts" "a|b;c" src', { actions: ['search'], pattern: 'a|b;c', numbering: 'grep' }],
  ['jq . tsconfig.json', { actions: ['read'], files: ['tsconfig.json'] }],
  ['rg --files src', { actions: ['list'] }],
  ['find . -name "*.go" | xargs grep -n TODO', { actions: ['search'], pattern: 'TODO' }],
  ['find . -name "*.go" -exec cat {} +', { actions: ['read'] }],
  ['for f in *.ts; do echo $f; cat $f; done', { actions: ['read'] }],
  ['cat > a.py <<EOF\nls\nEOF\npython a.py', { actions: ['run'], files: [] }],
  ['kubectl -n shop logs api --tail=50', { actions: ['log'], hasExplicitLimit: true }],
  ['headroom retrieve 0123456789abcd', { actions: ['retrieve'] }],
])('classifies the command %s', (command, expected) => {
  expect(classifyToolCall(createBashCall(command))).toMatchObject(expected);
});

it.each([
  ['Read', { file_path: 'a.ts', limit: 50 }, { actions: ['read'], files: ['a.ts'], hasExplicitLimit: true }],
  ['mcp__filesystem__read_text_file', '{"path":"a.ts"}', { actions: ['read'], files: ['a.ts'] }],
  ['str_replace_editor', { command: 'view', path: 'a.py' }, { actions: ['read'] }],
  ['shell', { command: ['bash', '-lc', 'cat a.rs'] }, { actions: ['read'], files: ['a.rs'] }],
  ['exec', "text(await tools.exec_command({cmd: 'rg -n TODO'}))", { actions: ['search'] }],
  ['exec', 'text(await tools.mcp__headroom__headroom_retrieve({hash: "ab"}))', { actions: ['retrieve'] }],
  ['Task', { prompt: 'Look round' }, { actions: ['instruct'] }],
  ['mcp__ci__get_job_log', {}, { actions: ['build'] }],
  ['weather', 'not json', { actions: ['unknown'] }],
])('classifies a call to %s', (name, input, expected) => {
  expect(classifyToolCall({ name, input })).toMatchObject(expected);
});
