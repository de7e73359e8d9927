import { describe, expect, it } from 'vitest';
import { PriceTable } from '../../../src/core/ledger/prices.ts';
import { parseQuotaHeaders, parseQuotaPayload } from '../../../src/core/ledger/quota.ts';
import { identifyClient } from '../../../src/core/ledger/record/client-identity.ts';
import { MINUTE_MS, NOON } from './support.ts';

describe('the price of a million tokens', () => {
  const getPricePerMillion = (model, bucket, { prompt = 1000, at = NOON, own, tier } = {}) => {
    const prices = new PriceTable(own);
    return prices.computeUsd(prices.getPriceKey(model, at, prompt, tier), { [bucket]: 1e6 });
  };

  it.each([
    ['claude-sonnet-4-6', 'cacheWriteLong', {}, 6],
    ['claude-opus-5-5[1m]', 'cacheRead', {}, 0.2],
    ['claude-opus-5-6', 'cacheWrite', {}, 5],
    ['anthropic/claude-sonnet-4.6', 'input', {}, 3],
    ['us.anthropic.claude-sonnet-4-6', 'input', {}, 3.3],
    ['gpt-5.4', 'input', { prompt: 272_000 }, 2.5],
    ['gpt-5.4', 'input', { prompt: 272_001 }, 5],
    ['gpt-6-astra', 'cacheWriteLong', {}, 25],
    ['gemini-3.8-flash', 'input', { at: Date.UTC(2026, 11, 31) }, 0.75],
    ['gemini-3.8-flash', 'input', { at: Date.UTC(2027, 0, 1) }, 1.5],
    ['deepseek-chat', 'input', { at: Date.UTC(2025, 7, 1) }, 0.27],
    ['gpt-5.4', 'cacheRead', { own: { 'GPT-5.4': { input: 9, output: 9 } } }, 9],
    ['anthropic/claude-opus-5.6', 'input', {}, 4],
    ['claude-fable-5-2', 'cacheRead', {}, 0.2],
    ['gpt-6.2-astra', 'output', { prompt: 272_001 }, 60],
    ['gpt-6.2-sol', 'cacheWriteLong', {}, 5],
    ['acme/my-model-2.1-20270101[1m]', 'input', { own: { 'my-model-2-1': { input: 9, output: 9 } } }, 9],
    ['gpt-6.3-astra', 'input', {}, 8],
    ['claude-sonnet-5-6', 'cacheRead', {}, 0.1],
    ['claude-mythos-5-2', 'cacheWriteLong', {}, 16],
    ['claude-mythos-5-1', 'cacheRead', {}, 0.25],
    ['global.anthropic.claude-mythos-5-1', 'output', {}, 50],
    ['us.anthropic.claude-mythos-5-1-v1:0', 'input', {}, 11],
    ['anthropic.claude-opus-5-6', 'input', {}, 4.4],
    ['us.anthropic.claude-opus-5-6', 'cacheWriteLong', {}, 8.8],
    ['global.anthropic.claude-fable-5-2', 'input', {}, 8],
    ['claude-opus-5-6@default', 'input', {}, 4],
    ['claude-mythos-5-1@default', 'input', {}, 10],
    ['gpt-6-sol', 'input', { tier: 'default' }, 2],
    ['gpt-6-sol', 'input', { tier: 'priority' }, 4],
    ['gpt-6-sol', 'output', { tier: 'flex', prompt: 272_001 }, 7.5],
    ['claude-opus-5-6', 'cacheWriteLong', { tier: 'fast' }, 16],
    ['claude-sonnet-5-6', 'input', { tier: 'fast' }, 2],
    ['codex-auto-review', 'input', {}, undefined],
    ['deepseek-r1:7b', 'input', {}, undefined],
    ['deepseek/deepseek-chat:free', 'input', {}, undefined],
    ['constructor', 'input', {}, undefined],
  ])('of %s as %s, given %j', (model, bucket, options, usd) =>
    expect(getPricePerMillion(model, bucket, options)).toBe(usd),
  );
});

describe('the client', () => {
  const createEntry = (type, text) => ({ type, text });
  const identify = (requestHeaders, entries = [], extraFields = {}) =>
    identifyClient({ path: '/', requestHeaders, ...extraFields }, entries);

  it.each([
    [{ 'user-agent': 'claude-cli/2.1.3 (external, cli)', authorization: 'Bearer sk-ant-oat01-x' }, 'claude', 'claude'],
    [{ 'user-agent': 'claude-cli/2.1.3', 'x-api-key': 'sk-ant-api03-x' }, 'claude', undefined],
    [{ originator: 'codex_exec', 'chatgpt-account-id': '1' }, 'codex', 'codex'],
    [{ 'user-agent': 'GeminiCLI-tui/0.72.0' }, 'gemini', undefined],
    [{ 'user-agent': 'OpenAI/JS 6.1' }, 'openai', undefined],
    [{}, 'unknown', undefined],
  ])('with %j is %s, on the plan %s', (headers, agent, plan) =>
    expect(identify(headers)).toMatchObject({ agent, plan }),
  );

  it.each([
    [
      createEntry('system', 'Environment\n - Primary working directory: /home/ann/my shop\n - Platform: linux'),
      'my shop',
    ],
    [createEntry('user', '<environment_context>\n<cwd>C:\\Users\\ann\\店\\</cwd>'), '店'],
    [createEntry('user', '- **Workspace Directories:**\r\n  - /srv/api\r\n'), 'api'],
    [createEntry('user', 'What is a working directory: a folder?'), ''],
  ])('has its project detected from %j', (entry, project) => {
    expect(identify({}, [entry]).project).toBe(project);
    expect(identify({}, [entry], { project: 'named' }).project).toBe('named');
  });

  it('has a stable conversation id as the history grows, which differs for a subagent', () => {
    const session = { 'x-claude-code-session-id': 's' };
    const { conversation } = identify(session, [createEntry('user', 'Fix it')]);
    const grown = [createEntry('user', 'Fix it'), createEntry('assistant', 'Done'), createEntry('user', 'Thanks')];
    expect(identify(session, grown).conversation).toBe(conversation);
    expect(identify(session, [createEntry('user', 'Search for it')]).conversation).not.toBe(conversation);
    expect(identify({ 'x-claude-code-session-id': 't' }, grown).conversation).not.toBe(conversation);
  });
});

describe('quota', () => {
  const reset = NOON + 60 * MINUTE_MS;
  const iso = new Date(reset).toISOString();
  const claude = 'anthropic-ratelimit-unified';
  const createSnapshot = (provider, name, used, minutes) => ({
    provider,
    name,
    used,
    resetsAt: reset,
    lengthMs: minutes ? minutes * MINUTE_MS : null,
    seenAt: NOON,
  });

  it.each([
    [
      { [`${claude}-5h-utilization`]: '1.04', [`${claude}-5h-reset`]: `${reset / 1000}` },
      [createSnapshot('claude', '5h', 1.04, 300)],
    ],
    [
      { [`${claude}-7d_oi-utilization`]: '0', [`${claude}-7d_oi-reset`]: iso },
      [createSnapshot('claude', '7d_oi', 0, 10_080)],
    ],
    [{ [`${claude}-5h-utilization`]: '', [`${claude}-status`]: 'allowed' }, []],
    [
      {
        'x-codex-primary-used-percent': '25',
        'x-codex-primary-window-minutes': '10080',
        'x-codex-primary-reset-after-seconds': '3600',
        'x-codex-secondary-used-percent': '0',
        'x-codex-secondary-window-minutes': '0',
      },
      [createSnapshot('codex', '7d', 0.25, 10_080)],
    ],
    [
      {
        'x-quota-snapshot-premium_models': `ent=300&rem=75&rst=${encodeURIComponent(iso)}`,
        'x-quota-snapshot-chat': 'ent=-1&rem=100',
      },
      [createSnapshot('copilot', 'premium_models', 0.25)],
    ],
  ])('is parsed from the headers %j', (headers, windows) => expect(parseQuotaHeaders(headers, NOON)).toEqual(windows));

  it.each([
    [
      { rate_limits: { primary: { used_percent: 50, window_minutes: 300, reset_at: reset / 1000 }, secondary: null } },
      [createSnapshot('codex', '5h', 0.5, 300)],
    ],
    [
      { buckets: [{ modelId: 'flash', remainingFraction: 0.75, resetTime: iso }, {}] },
      [createSnapshot('gemini', 'flash', 0.25)],
    ],
    [
      { copilot_quota_snapshots: { chat: { entitlement: '50', percent_remaining: 50, reset_date: iso } } },
      [createSnapshot('copilot', 'chat', 0.5)],
    ],
    [
      {
        metered_limit_name: 'Codex_Spark',
        rate_limits: { primary: { used_percent: 50, window_minutes: 300, reset_at: reset / 1000 } },
      },
      [createSnapshot('codex', '5h codex-spark', 0.5, 300)],
    ],
    ['nonsense', []],
  ])('is parsed from the payload %j', (report, windows) => expect(parseQuotaPayload(report, NOON)).toEqual(windows));
});
