import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { compressToolResult } from '../../../src/core/pipeline/compress-result.ts';
import { ConversationState } from '../../../src/core/pipeline/conversation-state.ts';
import { decideCompression } from '../../../src/core/pipeline/decision.ts';

const CASES_DIRECTORY = new URL('../../fixtures/cases/', import.meta.url);
const POLICY = { level: 'balanced', retrievable: true, allowBackReferences: true };

/** Sends the `history` of a case and then its own result, and returns the text that the model reads for that result. */
async function compressCase(testCase) {
  const state = new ConversationState();
  state.addEntry({ type: 'user', text: testCase.question });
  let sentText = '';
  for (const [index, { call, result: text, isError }] of [...(testCase.history ?? []), testCase].entries()) {
    const result = { type: 'result', callId: `call${index}`, text, isError };
    state.addEntry({ type: 'call', id: result.callId, ...call });
    const slot = { result, key: result.callId, variant: 0 };
    const { record } = await decideCompression(slot, state, POLICY, compressToolResult, (error) => {
      throw error;
    });
    expect(record.rejectedCheck).toBeUndefined();
    state.addResult(result, record);
    sentText = record.text ?? text;
  }
  return sentText;
}

for (const fileName of readdirSync(CASES_DIRECTORY)) {
  const testCase = JSON.parse(readFileSync(new URL(fileName, CASES_DIRECTORY), 'utf8'));
  const { mustContain = [], mustNotContain = [], mustMatch = [], maxRatio } = testCase;
  const name = fileName.replace('.json', '');

  it(`${name} keeps its facts`, async () => {
    const text = await compressCase(testCase);
    for (const fact of mustContain) expect(text).toContain(fact);
    for (const falsehood of mustNotContain) expect(text).not.toContain(falsehood);
    for (const pattern of mustMatch) expect(text).toMatch(new RegExp(pattern, 's'));
    if (maxRatio) expect(text.length / testCase.result.length).toBeLessThanOrEqual(maxRatio);
  });
}
