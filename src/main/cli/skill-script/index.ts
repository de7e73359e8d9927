#!/usr/bin/env node
// Entry point of the portable skill's script. Models read its output and help text.
import { Command, Option } from 'commander';
import { LEVELS, type Level } from '../../../core/compress/types.ts';
import { HeadroomError } from '../../../core/errors.ts';
import { compressMessages } from '../../../core/library/compress-messages.ts';
import { parseExactJson, stringifyExactJson } from '../../../core/library/exact-json.ts';
import { compressToolResult } from '../../../core/pipeline/compress-result.ts';
import { compressAndStoreText } from '../../../core/pipeline/compress-text.ts';
import { queryOriginal } from '../../../core/retrieve/index.ts';
import { estimateTokens } from '../../../core/tokens/estimate.ts';
import { toObject, tryParseJson } from '../../../core/util/json.ts';
import { parseFileOperand, readInputText } from '../input.ts';
import { printLine, printNotice, reportCliError } from '../output.ts';
import { declareRetrieveCommand, parseRetrievalFlags, printRetrievalPage, type RetrievalFlags } from '../retrieval.ts';
import { readOriginalFile, writeOriginalFile } from './originals.ts';

const SKIP_MESSAGES: Record<string, string> = {
  small: 'it is under 100 tokens',
  marked: 'it is already shortened',
};

async function compressInput(operand: string | undefined, flags: { query?: string; level?: Level }): Promise<void> {
  const file = parseFileOperand(operand);
  const text = await readInputText(file);
  const compression = await compressAndStoreText(
    text,
    { ...flags, file },
    { save: async () => [] },
    compressToolResult,
  );
  if ('skipped' in compression) {
    process.stdout.write(text);
    return printNotice(
      `unchanged: ${SKIP_MESSAGES[compression.skipped] ?? 'it has no safe shorter form at this level'}`,
    );
  }
  const originalPath = writeOriginalFile(text);
  printLine(compression.text.replace(/\n$/, ''));
  printNotice(
    `about ${estimateTokens(text)} tokens to ${estimateTokens(compression.text)}. The original is ${originalPath}`,
  );
}

async function compressHistory(operand: string | undefined, { budget, level }: { budget?: number; level?: Level }) {
  const json = (await readInputText(parseFileOperand(operand))).trim();
  const request = tryParseJson(json) === undefined ? undefined : parseExactJson(json);
  const listField = ['messages', 'input', 'contents'].find((name) => Array.isArray(toObject(request)[name]));
  const messages = listField ? toObject(request)[listField] : request;
  if (!Array.isArray(messages)) {
    throw new HeadroomError('invalid_request', 'Expected JSON: a list of messages, or a request that holds one.');
  }
  const { result, originals } = await compressMessages(messages, { level, tokenBudget: budget, retrievable: true });
  for (const { text } of originals) writeOriginalFile(text);
  printLine(stringifyExactJson(listField ? { ...toObject(request), [listField]: result.messages } : result.messages));
  for (const line of [`about ${result.tokensBefore} tokens to ${result.tokensAfter}`, ...result.warnings])
    printNotice(line);
}

async function printOriginal(hash: string, flags: RetrievalFlags): Promise<void> {
  const [text, retrieval] = [readOriginalFile(hash), parseRetrievalFlags(flags)];
  if (retrieval) printRetrievalPage(await queryOriginal(text, retrieval));
  else process.stdout.write(text);
}

const level = new Option('--level <level>', 'aggressive also outlines source code').choices(LEVELS);
const program = new Command('headroom.mjs').description('Shortens text for a model, and keeps each original.');
program
  .command('compress [file]', { isDefault: true })
  .description('shorten JSON, a log, search hits, a table, a page or code')
  .option('-q, --query <question>', 'what you want to know; it decides what stays')
  .addOption(level)
  .action(compressInput);
program
  .command('history [file]')
  .description('shorten the tool results in a JSON list of messages')
  .option('--budget <tokens>', 'drop the oldest calls with their results until it fits', Number)
  .addOption(level)
  .action(compressHistory);
declareRetrieveCommand(program).action(printOriginal);
await program.parseAsync().catch(reportCliError);
