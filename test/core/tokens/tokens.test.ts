import * as fc from 'fast-check';
import { Tiktoken } from 'js-tiktoken/lite';
import ranks from 'js-tiktoken/ranks/o200k_base';
import { expect, it } from 'vitest';
import { loadTokenCounter } from '../../../src/core/tokens/count.ts';
import { estimateTokens } from '../../../src/core/tokens/estimate.ts';
import { generateServiceLog } from '../../support/conversations.ts';
import { generateSourceLines } from '../../support/file-steps.ts';

const referenceEncoder = new Tiktoken(ranks);
const countTokens = await loadTokenCounter();

it('counts the same tokens as the reference encoder', async () => {
  const texts = fc.oneof(fc.string({ unit: 'grapheme' }), fc.json(), fc.lorem(), fc.base64String({ maxLength: 200 }));
  await fc.assert(
    fc.property(texts, (text) => countTokens(text) === referenceEncoder.encode(text, [], []).length),
    { seed: 1, numRuns: 500 },
  );
});

it.each([
  ['a log', generateServiceLog()],
  ['source', generateSourceLines(1).join('\n')],
  ['Japanese', 'データベースへの接続に失敗しました。設定を確認してください。'.repeat(20)],
  ['Russian', 'Не удалось подключиться к базе данных, проверьте настройки. '.repeat(20)],
])('estimates %s within a factor of 1.5', (_what, text) => {
  expect(Math.abs(Math.log(estimateTokens(text) / countTokens(text)))).toBeLessThan(Math.log(1.5));
});

it('estimates a text of many blocks as the sum of its lines', () => {
  const line = 'const größe = 1024; // 日本語\n';
  expect(estimateTokens(line.repeat(10_000))).toBe(100 * estimateTokens(line.repeat(100)));
});
