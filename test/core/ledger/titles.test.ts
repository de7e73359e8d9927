import { describe, expect, it } from 'vitest';
import { allocatePromptTokens } from '../../../src/core/ledger/session/prompt-sections.ts';
import { extractTitle } from '../../../src/core/ledger/session/title.ts';

const getTitle = (...messages) =>
  extractTitle([{ type: 'system', text: 'Be brief.' }, ...messages.map((text) => ({ type: 'user', text }))]);

describe('a conversation title', () => {
  it.each([
    [
      'Claude Code',
      ['<system-reminder>\nCLAUDE.md\n</system-reminder>\n\nFix the\n build\n<system-reminder>x</system-reminder>'],
    ],
    [
      'Claude Code after /clear',
      [
        '<local-command-caveat>Caveat</local-command-caveat>\n<command-name>/clear</command-name>\n<command-args></command-args>\nFix the build',
      ],
    ],
    [
      'Codex',
      [
        '# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nTest.\n</INSTRUCTIONS>',
        '<collaboration_mode>Only `<collaboration_mode>…</collaboration_mode>` changes it.\n</collaboration_mode>',
        '<environment_context>\n<cwd>/shop</cwd>\n</environment_context>',
        'Fix the build',
      ],
    ],
    ['Gemini CLI', ['<session_context>\nThis is the Gemini CLI.\n</session_context>\nFix the build']],
    [
      'Copilot CLI',
      ['<current_datetime>2027-01-09</current_datetime>\n\nFix the build\n\n<reminder>\nNo tables.\n</reminder>'],
    ],
    ['Cline', ['<task>\nFix the build\n</task>\n<environment_details>\nFiles\n</environment_details>']],
  ])('omits the context that %s adds', (_agent, messages) => expect(getTitle(...messages)).toBe('Fix the build'));

  it.each([
    [
      '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>\nThe prompt',
      '/review 12',
    ],
    ['<div>Hello</div> is not centered', '<div>Hello</div> is not centered'],
    ['<date-picker> does not open', '<date-picker> does not open'],
    ['Run PGPASSWORD=hunter2 psql', 'Run PGPASSWORD=*** psql'],
    ['My password is hunter2 and the token is expired', 'My password is *** and the token is expired'],
    ['Use sk-ant-api03-0123456789abcdef now', 'Use sk-*** now'],
    ['\u001b[2Ja\u202eb\0', '[2Ja b'],
    ['word '.repeat(100), `${'word '.repeat(40)}…`],
    ['<system-reminder>Only this</system-reminder>', ''],
  ])('of %j is %j', (message, expected) => expect(getTitle(message)).toBe(expected));
});

it('attributes the tokens of a prompt whose system text is not visible to an unseen section', () => {
  expect(allocatePromptTokens([{ type: 'user', chars: 3000 }], 21_000)).toEqual([
    { type: 'unseen', tokens: 20_000 },
    { type: 'user', tokens: 1000 },
  ]);
});
