import { findSavedOutputPath, restoreSavedOutput } from '../envelope/saved-output.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { classifyFile } from '../tool-call/file-class.ts';
import { classifyToolCall, serializeToolInput } from '../tool-call/index.ts';
import { parseShellCommand } from '../tool-call/shell-parser.ts';
import type { ToolAction, ToolCall } from '../tool-call/types.ts';
import { formatMarker } from './markers.ts';
import type { CompressFunction, CompressionJob, CompressionOutput, CompressionPolicy } from './types.ts';

/** An earlier call, with the text of its result. */
export interface CompletedCall {
  call: ToolCall;
  resultText: string;
}

/** The output of other programs may be a generated source file or document, which an edit will quote. */
const REPORT_ACTIONS: ToolAction[] = ['build', 'log'];
const OUTPUT_REDIRECT = /(?:(?<![2-9>])&?>|\| *tee) *(["']?)([^\s"';|&<>]+)\1(?: +2>&1)?/g;

/** The size that a complete output may have in place of a smaller preview. */
const MAX_REPLACEMENT_CHARS = 6000;
const REPLACEMENT_TOKEN_BUDGET = 500;

/**
 * If the agent truncated the result and saved the complete output, compresses that output, so that the model gets its
 * verdict and failures. Returns `undefined` if it cannot be read, or does not compress to about the preview's size.
 */
export async function compressSavedOutput(
  job: CompressionJob,
  readSavedOutput: CompressionPolicy['readSavedOutput'],
  compress: CompressFunction,
): Promise<{ output: CompressionOutput; originalText: string } | undefined> {
  const path = findSavedOutputPath(job.text);
  const savedText = path === undefined ? undefined : await readSavedOutput?.(path);
  const originalText = savedText && restoreSavedOutput(job.text, savedText);
  if (!originalText) return undefined;
  const tokenBudget = job.text.length < MAX_REPLACEMENT_CHARS ? REPLACEMENT_TOKEN_BUDGET : undefined;
  const output = await compress({ ...job, text: originalText, tokenBudget });
  if ('skipped' in output || output.text.length > Math.max(job.text.length, MAX_REPLACEMENT_CHARS)) return undefined;
  const text = `${formatMarker(`compressed from the complete output, which is saved in ${path}`)}\n${output.text}`;
  return { output: { ...output, text, tokensSaved: estimateTokens(job.text) - estimateTokens(text) }, originalText };
}

/** Returns the earlier call whose saved output `call` reads, so that the file is routed like that output. */
export function findOutputProducer(call: ToolCall, getHistory: () => readonly CompletedCall[]): ToolCall | undefined {
  const { actions, files } = classifyToolCall(call);
  const [path] = files;
  if (path === undefined || files.length > 1 || actions.join() !== 'read') return undefined;
  const fileName = path.split(/[/\\]/).at(-1) ?? path;
  // Agents name their files *.txt, *.log or tool_ID.
  const canBeOutput = classifyFile(path) === 'log' || /\.txt$|^[^.]+$/.test(fileName);
  if (!canBeOutput) return undefined;
  for (const { call: earlierCall, resultText } of getHistory().toReversed()) {
    if (findSavedOutputPath(resultText) === path) return earlierCall;
    if (!serializeToolInput(earlierCall).includes(fileName)) continue;
    // Any later use other than a read or a search may have changed the file.
    const producer = findRedirectedCommand(earlierCall, path);
    if (producer || !isReadOnly(earlierCall)) return producer;
  }
  return undefined;
}

function isReadOnly(call: ToolCall): boolean {
  const { actions, command = '' } = classifyToolCall(call);
  return !/(?<![2-9])>/.test(command) && actions.every((action) => ['read', 'search', 'list'].includes(action));
}

/** Returns the part of `call` that writes a build's or a log's output to `path`, without the redirection. */
function findRedirectedCommand(call: ToolCall, path: string): ToolCall | undefined {
  const { command = '' } = classifyToolCall(call);
  const redirect = [...command.matchAll(OUTPUT_REDIRECT)].findLast(([, , target = '']) => isSamePath(target, path));
  const pipeline = redirect && parseShellCommand(command.slice(0, redirect.index)).at(-1);
  if (!pipeline) return undefined;
  const producer = { name: 'shell', input: { command: pipeline.map((stage) => stage.join(' ')).join(' | ') } };
  return classifyToolCall(producer).actions.every((action) => REPORT_ACTIONS.includes(action)) ? producer : undefined;
}

/** A command often writes to a relative path, and a read tool needs the absolute one. */
const isSamePath = (target: string, path: string): boolean =>
  target === path || (!target.startsWith('/') && `/${path}`.endsWith(`/${target.replace(/^\.\//, '')}`));
