import { expect, it } from 'vitest';
import { compressSample, createBashCall } from '../../support/compress.ts';

it('lines between two collapsed horizontal rules become a back-reference', async () => {
  const words = ['ferry', 'harbor', 'tide', 'cargo', 'crane', 'buoy', 'berth', 'pilot', 'anchor', 'quay'];
  const lines = words.map((word, index) => `[${word}] ${words.slice(index).join(' > ')} state=idle queue=empty`);
  const rule = '─'.repeat(120);
  const sources = [{ id: 'a', callId: 'a', label: '`./status`', text: lines.join('\n') }];
  const { text } = await compressSample([rule, ...lines, rule, 'done'].join('\n'), {
    call: createBashCall('./status --all'),
    sources,
  });
  expect(text.split('\n')).toEqual([
    '─«120 times»',
    lines[0],
    '«8 lines: same as lines 2-9 shown by the earlier `./status`»',
    lines[9],
    '─«120 times»',
    'done',
  ]);
});
