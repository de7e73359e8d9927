import { formatRedactedText } from '../../tool-call/label.ts';
import { memoizeLatest } from '../../util/memoize.ts';
import type { ConversationEntry } from '../../wire/types.ts';

const MAX_TITLE_CHARS = 200;
/** Agents send their own context as the first user messages. The user's request is among this many entries. */
const MAX_SCANNED_ENTRY_COUNT = 20;
const MAX_SCANNED_BLOCK_COUNT = 100;
const MAX_REQUEST_CHARS = 2000;

/** The opening tag of a block that an agent added. Unlike HTML, its name has a separator or is one of a few words. */
const AGENT_TAG = /<([a-z]+(?:[-_ ][a-z]+){1,4}|INSTRUCTIONS|reminder|task|session)>/;
/** Codex puts a heading before its block of project instructions. */
const LEADING_AGENT_TAG = new RegExp(String.raw`\s*(?:# AGENTS\.md instructions[^\n]*\s*)?${AGENT_TAG.source}`, 'y');
const TRAILING_AGENT_TAG = new RegExp(String.raw`\n${AGENT_TAG.source}`);
/** The blocks that contain what the user typed. */
const USER_TAG = /^(task|session|user_query|user_message|\w+_description)$/;
const COMMAND_TAG = /^command-(name|args)$/;
/** In Claude Code these surround a command that the model never answers, such as `/clear`. */
const LOCAL_COMMAND_TAG = /^local-command-/;
/** These would affect a terminal, or reverse the text around the title. */
const CONTROL_CHARACTER = /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu;
/** A credential in a sentence. The digit distinguishes it from "the token is expired". */
const STATED_CREDENTIAL = /(\b(?:password|passphrase|secret|token|key)(?: is:?| was)? +)(?=\S{0,200}\d)\S{6,}/gi;

/** Returns the start of the user's first message on one line, with credentials redacted. `''` if there is none. */
export function extractTitle(entries: readonly ConversationEntry[]): string {
  for (const entry of entries.slice(0, MAX_SCANNED_ENTRY_COUNT)) {
    const userText = entry.type === 'user' ? extractUserText(entry.text).replace(CONTROL_CHARACTER, ' ').trim() : '';
    if (userText) return formatTitle(userText);
  }
  return '';
}

const formatTitle = memoizeLatest((userText) =>
  formatRedactedText(userText.replace(STATED_CREDENTIAL, '$1***'), MAX_TITLE_CHARS),
);

/** Removes the agent's blocks from the start and the end of `message`. */
function extractUserText(message: string): string {
  const { blocks, endOffset } = parseLeadingBlocks(message);
  const hasLocalCommand = blocks.some(({ tag }) => LOCAL_COMMAND_TAG.test(tag));
  const userBlocks = blocks.filter(({ tag }) => USER_TAG.test(tag) || (COMMAND_TAG.test(tag) && !hasLocalCommand));
  const text = userBlocks.map(({ content }) => content).join(' ') || message.slice(endOffset);
  return text.trimStart().slice(0, MAX_REQUEST_CHARS).split(TRAILING_AGENT_TAG, 1)[0] ?? '';
}

function parseLeadingBlocks(message: string) {
  const blocks: { tag: string; content: string }[] = [];
  let endOffset = 0;
  while (blocks.length < MAX_SCANNED_BLOCK_COUNT) {
    LEADING_AGENT_TAG.lastIndex = endOffset;
    const [, tag] = LEADING_AGENT_TAG.exec(message) ?? [];
    const contentStart = LEADING_AGENT_TAG.lastIndex;
    const contentEnd = tag ? findClosingTag(message, tag, contentStart) : -1;
    if (!tag || contentEnd === -1) break;
    blocks.push({ tag, content: message.slice(contentStart, contentEnd) });
    endOffset = contentEnd + `</${tag}>`.length;
  }
  return { blocks, endOffset };
}

/** Returns the offset of the closing tag, or -1. A tag in quotes or backticks is only a mention. */
function findClosingTag(message: string, tag: string, contentStart: number): number {
  const closingTag = new RegExp(String.raw`</${tag}>(?![\x60'"])`, 'g');
  closingTag.lastIndex = contentStart;
  return closingTag.exec(message)?.index ?? -1;
}
