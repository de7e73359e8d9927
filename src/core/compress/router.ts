import { classifyFile } from '../tool-call/file-class.ts';
import type { FileClass, ToolAction, ToolCallInfo } from '../tool-call/types.ts';
import { compressBuild } from './build/index.ts';
import { compressCode } from './code/index.ts';
import { compressDiff } from './diff/index.ts';
import { compressBlame, compressGit } from './git/index.ts';
import { compressHtml } from './html/index.ts';
import { compressJson } from './json/index.ts';
import { compressListing } from './listing/index.ts';
import { compressDiffStat } from './listing/sizes.ts';
import { compressLog } from './log/index.ts';
import { compressProse } from './prose/index.ts';
import { compressSearch } from './search/index.ts';
import { createPassthroughContent, embedSegments, shiftSpans } from './segments.ts';
import { hasTerminalControls, stripTerminalControls } from './shared/terminal.ts';
import { compressTable } from './table/index.ts';
import { compressText } from './text/index.ts';
import type { CompressedContent, Compressor, CompressorContext, ContentKind, Segment } from './types.ts';

/** The part of `CompressorContext` that the pipeline supplies. The router adds the rest. */
export type RouterInput = Omit<CompressorContext, 'compressNested' | 'isVerbatim'>;

const CONTENT_DETECTING_COMPRESSORS = [
  compressJson,
  compressHtml,
  compressDiff,
  compressGit,
  compressSearch,
  compressListing,
  compressTable,
  compressBuild,
  compressLog,
];

/** The compressors to try, in order, for the output of each action. The first result is used. */
const COMPRESSORS_BY_ACTION: Record<ToolAction, Compressor[]> = {
  read: [],
  edit: [],
  instruct: [],
  retrieve: [],
  search: [compressSearch, compressJson, compressListing, compressLog, compressText],
  list: [compressListing, compressJson, compressTable, compressText],
  diff: [compressDiff, compressGit, compressDiffStat],
  history: [compressDiff, compressGit],
  build: [compressJson, compressBuild, compressLog, compressText],
  log: [compressJson, compressLog, compressText],
  fetch: [compressJson, compressHtml, compressTable, compressLog, compressProse, compressText],
  run: [...CONTENT_DETECTING_COMPRESSORS, compressText],
  unknown: [...CONTENT_DETECTING_COMPRESSORS, compressCode, compressProse, compressText],
};

const COMPRESSORS_BY_FILE_CLASS: Record<FileClass, Compressor[]> = {
  source: [compressCode],
  document: [],
  data: [compressJson, compressTable],
  log: [compressJson, compressBuild, compressLog, compressText],
  generated: [compressText],
};

/** These change only lines in their own format, so they are safe when the command also prints a file. */
const FILE_SAFE_COMPRESSORS: Partial<Record<ToolAction, Compressor>> = { search: compressSearch, diff: compressDiff };

/** These accept any lines, so in the output of several commands they could summarize commits as if they were a log. */
const TEMPLATING_COMPRESSORS = [compressBuild, compressLog, compressTable, compressProse, compressText];

const LINE_SCOPED_KINDS: ContentKind[] = ['search', 'listing', 'diff', 'git'];
const MIN_REMAINDER_CHARS = 800;
const MAX_NESTING_DEPTH = 4;

/** Selects compressors by tool call and runs them on `payload`. Returns `undefined` if nothing changes. */
export async function routeContent(
  payload: string,
  routerInput: RouterInput,
  depth = 0,
): Promise<CompressedContent | undefined> {
  const { callInfo } = routerInput;
  const context: CompressorContext = {
    ...routerInput,
    isVerbatim: callInfo.actions.includes('read'),
    compressNested: async (text) =>
      depth < MAX_NESTING_DEPTH ? routeContent(text, routerInput, depth + 1) : undefined,
  };
  const compressors = selectCompressors(callInfo);
  if (compressors.length === 0) return undefined;
  const runCompressors = callInfo.actions.length > 1 ? compressCompoundOutput : compressWithFirstMatch;
  if (!hasTerminalControls(payload) || requiresExactText(callInfo))
    return runCompressors(compressors, payload, context);

  const { text: displayedText, notice } = stripTerminalControls(payload, routerInput.allowedRules.includes('pattern'));
  const { kind, segments } =
    (await runCompressors(compressors, displayedText, context)) ?? createPassthroughContent(displayedText);
  const embedding = { encoding: 'terminal-codes', span: [0, payload.length], text: displayedText } as const;
  return { kind, segments: [notice, ...embedSegments(segments, embedding)] };
}

/** Whether `routeContent` can change any payload. Most reads are of source files and documents, where it cannot. */
export const isRoutable = ({ callInfo, level }: RouterInput): boolean =>
  selectCompressors(callInfo).some((compressor) => compressor !== compressCode || level === 'aggressive');

function selectCompressors(callInfo: ToolCallInfo): Compressor[] {
  const { actions, programs } = callInfo;
  const compressors = actions.includes('read')
    ? selectFileCompressors(callInfo)
    : [...new Set(actions.flatMap((action) => COMPRESSORS_BY_ACTION[action]))];
  if (programs.includes('git blame')) return [compressBlame, ...compressors];
  if (!actions.includes('history')) return compressors;
  return compressors.map((compressor) =>
    TEMPLATING_COMPRESSORS.includes(compressor) ? restrictToPatternRule(compressor) : compressor,
  );
}

const restrictToPatternRule =
  (compressor: Compressor): Compressor =>
  (payload, context) =>
    compressor(payload, { ...context, allowedRules: context.allowedRules.filter((rule) => rule === 'pattern') });

function selectFileCompressors({ actions, files }: ToolCallInfo): Compressor[] {
  const [fileClass, ...otherClasses] = new Set(files.map(classifyFile));
  const commonClass = otherClasses.length === 0 ? fileClass : undefined;
  if (commonClass && (actions.length === 1 || commonClass === 'log')) return COMPRESSORS_BY_FILE_CLASS[commonClass];
  return actions.flatMap((action) => FILE_SAFE_COMPRESSORS[action] ?? []);
}

/** Whether an edit may quote this output, in which case even its control characters must be kept. */
const requiresExactText = ({ actions, files }: ToolCallInfo): boolean =>
  actions.includes('read') && files.some((file) => classifyFile(file) !== 'log');

async function compressWithFirstMatch(
  compressors: Compressor[],
  payload: string,
  context: CompressorContext,
): Promise<CompressedContent | undefined> {
  for (const compressor of compressors) {
    const compressedContent = await compressor(payload, context);
    if (!compressedContent) continue;
    const { kind, segments } = compressedContent;
    return { kind, segments: segments.map((segment) => (segment.type === 'gap' ? { kind, ...segment } : segment)) };
  }
  return undefined;
}

/** Compresses the output of several commands: the ranges that the first compressor left unchanged are routed again. */
async function compressCompoundOutput(
  compressors: Compressor[],
  payload: string,
  context: CompressorContext,
  remainingPasses = context.callInfo.actions.length - 1,
): Promise<CompressedContent | undefined> {
  const compressedContent = await compressWithFirstMatch(compressors, payload, context);
  if (!compressedContent || remainingPasses === 0 || !LINE_SCOPED_KINDS.includes(compressedContent.kind))
    return compressedContent;
  const compressRemainder = (text: string) => compressCompoundOutput(compressors, text, context, remainingPasses - 1);
  const segments: Segment[][] = [];
  for (const segment of compressedContent.segments) {
    const isUnclaimed =
      segment.type === 'shown' &&
      !segment.reason &&
      !segment.inline &&
      segment.text.length >= MIN_REMAINDER_CHARS &&
      segment.span &&
      payload.startsWith(segment.text, segment.span[0]);
    const nestedContent = isUnclaimed ? await compressRemainder(segment.text) : undefined;
    segments.push(nestedContent ? shiftSpans(nestedContent.segments, segment.span?.[0] ?? 0) : [segment]);
  }
  return { ...compressedContent, segments: segments.flat() };
}
