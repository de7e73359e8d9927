import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { changeSetting } from '../../../src/main/change-setting.ts';
import { SettingsFile } from '../../../src/main/settings/index.ts';
import { getSettingDefault, listSettingKeys } from '../../../src/main/settings/keys.ts';
import { parseSettingText } from '../../../src/main/settings/parse-text.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createTempDataPaths } from '../../support/service.ts';

it.each([
  ['retention.originalDays', ['7', ' 7 days ', '7d', '1 Week', '168 h', '"7"', '7\u00a0days', '７'], 7],
  ['retention.originalDays', ['1.5', '1,5', '36 hours'], 1.5],
  ['retention.maxMegabytes', ['1,000', '1 000', "1'000", '1_000 MB', '1,000.0', '1.000,0', '1e3'], 1000],
  ['retention.maxMegabytes', ['2 GB', '2gib', '2,048'], 2048],
  ['keepWarmDailyUsd', ['$5', '5$', '5 USD', 'US$ 5.00', '5,00', '500 cents'], 5],
  ['keepWarmDailyUsd', ['$1,250', '1,250.00'], 1250],
  ['prices.gpt-5.4.input', ['1.250', '$1.25', '1,25'], 1.25],
  ['prices.gpt-5.4.input', ['0,125', '.125'], 0.125],
  ['prices.gpt-5.4', ['{"input": "$3", "output": 1.5}'], { input: 3, output: 1.5 }],
  ['outputHoldout', ['0.07', '7%', '7 percent'], 0.07],
  ['keepWarm', ['true', 'On', 'YES', '1'], true],
  ['telemetry.categories.cache', ['false', 'off', 'No', 'disabled'], false],
  ['level', ['Lossless', "'lossless'", '“lossless”'], 'lossless'],
  ['upstreams.llm.corp', ['llm.corp/v1', '<https://llm.corp/v1>'], 'https://llm.corp/v1'],
  ['upstream', ['localhost:4000'], 'http://localhost:4000'],
  ['network.proxy', ['proxy.corp:3128'], 'http://proxy.corp:3128'],
  ['network.noProxy', ['10'], '10'],
  [
    'neverTouch',
    [
      'WebFetch; Bash',
      'WebFetch Bash',
      'WebFetch and Bash',
      'WebFetch,\r\nBash,',
      "['WebFetch', 'Bash']",
      '"WebFetch", "Bash"',
    ],
    ['WebFetch', 'Bash'],
  ],
  ['neverTouch', ['Read Command: npm run "a b", path:my docs/'], ['Read', 'command:npm run "a b"', 'path:my docs/']],
  ['neverTouchByProject.shop', ['["command:cd a; make x,y"]'], ['command:cd a; make x,y']],
])('%s reads %j', (key, texts, expected) => {
  expect(texts.map((text) => parseSettingText(key, text))).toEqual(texts.map(() => expected));
});

it.each([
  ['retention.originalDays', ['-3', '0', 'soon', '7 MB', '7-14', '1,2,3', '', '1e999'], 'a number of days above 0'],
  ['retention.maxMegabytes', ['2.048'], '2.048 can mean 2048 or 2.0480.'],
  ['prices.gpt-5.4.input', ['1,250'], 'can mean $1250 or $1.25.'],
  ['keepWarmDailyUsd', ['5 €', '-$1', '($5)'], 'an amount in US dollars of $0 or more'],
  ['outputHoldout', ['150', '150%', '10'], 'a percentage from 0% to 100%, such as 10%'],
  ['keepWarmPings', ['1,5', '101'], 'a whole number from 0 to 100.'],
  ['keepWarm', ['maybe'], 'on or off'],
  ['level', ['turbo'], 'lossless, balanced, aggressive, or observe'],
  ['upstream', ['openai', 'ftp://a.example', 'https://a.example/b c'], 'starts with https:// or http://'],
  ['updates.feed', ['http://a.example'], 'starts with https://.'],
  ['neverTouch', ['Bash(npm test)'], 'is not a tool name'],
  ['neverTouch', ['Read, command:'], 'Enter a command after "command:"'],
  ['prices.gpt-5.4', ['3'], 'a JSON object'],
])('%s rejects %j', (key, texts, message) => {
  for (const text of texts) expect(() => parseSettingText(key, text), text).toThrow(message);
});

it('reads the JSON of every default as that default', () => {
  for (const key of listSettingKeys().filter((name) => getSettingDefault(name) !== undefined))
    expect(parseSettingText(key, JSON.stringify(getSettingDefault(key))), key).toEqual(getSettingDefault(key));
});

it('reads an amount as each of several locales formats it', () => {
  const locales = fc.constantFrom('en-US', 'en-IN', 'de-DE', 'de-CH', 'fr-FR', 'pt-BR');
  const property = fc.property(locales, fc.nat(1e9), (locale, cents) => {
    const text = (cents / 100).toLocaleString(locale, {
      style: 'currency',
      currency: 'USD',
      currencyDisplay: 'narrowSymbol',
    });
    expect(parseSettingText('keepWarmDailyUsd', text), text).toBe(cents / 100);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

describe('a change that would make Headroom its own upstream', () => {
  it.each([
    ['upstream', 'http://localhost:8787'],
    ['upstreams.openai', 'http://127.0.0.1:9000/v1'],
    ['upstreams', { loop: 'http://127.0.0.1:8787' }],
    ['port', 4000],
  ])('is rejected for %s', async (key, value) => {
    const paths = createTempDataPaths();
    const target = { paths, settings: new SettingsFile(paths), servicePort: 9000 };
    await changeSetting(target, 'upstreams.local', 'http://localhost:4000');
    const before = readFileSync(paths.settings, 'utf8');
    await expect(changeSetting(target, key, value)).rejects.toThrow('is Headroom itself');
    expect(readFileSync(paths.settings, 'utf8')).toBe(before);
  });
});

it('`config set` parses its argument in the same way', () => {
  const paths = createTempDataPaths();
  runHeadroom(paths, ['config', 'set', 'retention.originalDays', '2 weeks']);
  expect(new SettingsFile(paths).current.retention.originalDays).toBe(14);
  expect(runHeadroom(paths, ['config', 'set', 'outputHoldout', '150']).stderr).toBe(
    'headroom: Cannot set outputHoldout to "150". Enter a percentage from 0% to 100%, such as 10%.\n',
  );
});
