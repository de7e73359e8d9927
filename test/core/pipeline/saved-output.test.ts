import { expect, it } from 'vitest';
import { restoreSavedOutput } from '../../../src/core/envelope/saved-output.ts';
import { findOutputProducer } from '../../../src/core/pipeline/saved-output.ts';
import { createBashCall, createReadCall } from '../../support/compress.ts';

const createStep = (command, resultText = '') => ({ call: createBashCall(command), resultText });
const findProducerCommand = (call, history) => findOutputProducer(call, () => history)?.input.command;

it.each([
  '<persisted-output>\nOutput too large (32.0KB). Full output saved to: /tmp/a b/1.txt\n\nPreview (first 2KB):\n',
  'Output too large. Showing first 8,000 and last 32,000 characters. For full output see: /tmp/a b/1.txt\n',
  '...output truncated...\n\nFull output saved to: /tmp/a b/1.txt\n\n',
  'Output too large to read at once (117.8 KB). Saved to: /tmp/a b/1.txt\n',
])('finds the command whose result starts with %j', (notice) => {
  const history = [createStep('pytest -v', `${notice}collected 9 items`), createStep('grep FAIL "/tmp/a b/1.txt"')];
  expect(findProducerCommand(createReadCall('/tmp/a b/1.txt'), history)).toBe('pytest -v');
  expect(findProducerCommand(createReadCall('/tmp/a b/2.txt'), history)).toBeUndefined();
});

it.each([
  [['cd app && cargo test > out.txt 2>&1; echo $?'], 'cargo test'],
  [['go test ./... 2>&1 | tee ./out.txt', 'tail -3 out.txt'], 'go test ./...'],
  [['cargo test > out.txt', 'go test > out.txt'], 'go test'],
  [['cargo test > out.txt', 'echo note >> out.txt'], undefined],
  [['cargo test > out.txt', 'cat a.md > out.txt'], undefined],
  [['python render_notes.py > out.txt'], undefined],
  [['cargo test > /tmp/out.txt'], undefined],
])('after %j, the producer of /srv/app/out.txt is %s', (commands, expected) => {
  const history = commands.map((command) => createStep(command));
  expect(findProducerCommand(createBashCall('cat /srv/app/out.txt'), history)).toBe(expected);
});

it('never routes a source file by a command', () => {
  expect(findProducerCommand(createReadCall('types.ts'), [createStep('make > types.ts')])).toBeUndefined();
});

it("does not take a saved file that lacks the preview's end for the complete output", () => {
  const lines = Array.from({ length: 100 }, (_, index) => `case ${index} PASSED`);
  const output = [...lines, '100 passed'].join('\n');
  const result = `...output truncated...\n\nFull output saved to: /data/tool_1\n\n${output.slice(-800)}`;
  expect(restoreSavedOutput(result, output)).toBe(output);
  expect(restoreSavedOutput(result, lines.join('\n'))).toBeUndefined();
});
