import type { Lines } from '../../text/lines.ts';
import { sumBy } from '../../util/collections.ts';
import { createOmittedSegment, createTextSegment } from '../segments.ts';
import { type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import type { CompressorContext, NoteSegment } from '../types.ts';
import { isMultiLine, type LogTemplate, type MinedLog, mineTemplatesOnce } from './mine.ts';
import { findPrecedingRecords } from './preceding-records.ts';
import { findLowRankedTemplates } from './rank.ts';
import type { LogRecord } from './records.ts';
import { selectRecords } from './select.ts';
import { summarizeGroups } from './summarize.ts';

export interface GroupingOptions {
  /** Lines with a 1 are neither grouped nor changed. */
  claimedLines: Uint8Array;
  /** Whether the lines are known to be a log. Other output may be a report, so its templates must be larger. */
  isLog?: boolean;
}

const MIN_RECORD_COUNT = { largeLog: 3, log: 8, other: 20, otherError: 100 };
/** A log is large if the templates below the usual minimum have more characters than this. */
const MAX_UNGROUPED_CHARS = 12_000;
/** A summary costs about as much as two of its records. */
const MIN_OMITTED_RECORDS = 3;
/** Shorter ranges cost less than an omission marker. */
const MIN_OMITTED_CHARS = 32;
/** Outside a log, rows of bare numbers are data, such as a matrix or a hex dump, and not messages. */
const MESSAGE_WORD = /\p{L}{2}/u;

/** Summaries and ungrouped lines need the rest of the budget. */
const RECORD_BUDGET_RATIO = 0.3;

const [SHOWN, GROUPED, UNRANKED] = [0, 1, 2];

/** Returns the templates that are large enough to summarize or encode. */
export function findSizableTemplates(lines: Lines, { templates }: MinedLog, isLog = false): LogTemplate[] {
  const ungroupedRecords = templates.flatMap(({ records }) => (records.length < MIN_RECORD_COUNT.log ? records : []));
  const isLarge = sumBy(ungroupedRecords, ({ from, to }) => lines.slice(from, to).length) > MAX_UNGROUPED_CHARS;
  return templates.filter(({ records, literals, severity }) => {
    const isMessage = literals.some((text) => MESSAGE_WORD.test(text));
    if (isLog) return records.length >= MIN_RECORD_COUNT[isMessage ? (isLarge ? 'largeLog' : 'log') : 'other'];
    return isMessage && records.length >= MIN_RECORD_COUNT[severity === 'error' ? 'otherError' : 'other'];
  });
}

/** Replaces the ordinary records of each sizable template with omissions and one summary. Every other line stays. */
export function summarizeLineGroups(lines: Lines, context: CompressorContext, options: GroupingOptions): LineRewrite[] {
  if (!context.allowedRules.includes('group')) return [];
  const log = mineTemplatesOnce(lines, options.claimedLines, context.callInfo);
  const sizableTemplates = findSizableTemplates(lines, log, options.isLog);
  if (sizableTemplates.length === 0) return [];
  const reasons = selectRecords(lines, log, sizableTemplates, context.query, context.tokenBudget * RECORD_BUDGET_RATIO);
  const states = new Uint8Array(lines.length);
  const setState = (subset: readonly LogRecord[], state: number) => {
    for (const { from, to } of subset) states.fill(state, from, to);
  };
  const splitByState = () => splitRangeByKey({ from: 0, to: lines.length }, (index) => states[index] !== SHOWN);

  const getOmittedRecords = (template: LogTemplate) => template.records.filter(({ from }) => !reasons.has(from));
  for (const omittedRecords of sizableTemplates.map(getOmittedRecords))
    if (omittedRecords.length >= MIN_OMITTED_RECORDS) setState(omittedRecords, GROUPED);
  const isShown = ({ from }: LogRecord) => states[from] === SHOWN;
  // A log line names its own subject, and its neighbors may come from any other request.
  if (!options.isLog) setState(findPrecedingRecords(log, isShown), SHOWN);
  for (const run of splitByState())
    if (run.key && lines.slice(run.from, run.to).length < MIN_OMITTED_CHARS) setState([run], SHOWN);
  if (options.isLog && context.allowedRules.includes('ranked')) {
    for (const template of findLowRankedTemplates(lines, log.templates, isShown, context))
      setState(getOmittedRecords(template), UNRANKED);
  }

  const omissions = splitByState().flatMap(({ from, to, key: isOmitted }): LineRewrite | [] => {
    if (!isOmitted) return [];
    const name = states.subarray(from, to).includes(UNRANKED) ? 'ranked' : 'group';
    return { from, to, segments: [createOmittedSegment(lines, from, to, { name })] };
  });
  if (omissions.length === 0) return [];
  // An error of a small template stays without being selected, but the dashboard still needs its reason.
  for (const { severity, records } of log.templates)
    if (severity === 'error') for (const { from } of records) reasons.set(from, reasons.get(from) ?? severity);
  const selections = new Map<LogRecord | undefined, LineRewrite>();
  for (const record of log.records) {
    const { from, to } = record;
    if (states[from] === SHOWN && reasons.has(from))
      selections.set(record, { from, to, segments: [createTextSegment(lines, from, to, reasons.get(from))] });
  }
  const groups = sizableTemplates.flatMap((template) => {
    const omittedRows = template.records.flatMap(({ from }, row) => (states[from] === GROUPED ? row : []));
    return omittedRows.length > 0 ? { template, omittedRows } : [];
  });
  const notes = summarizeGroups(lines, groups, context.query);
  for (const [index, { template }] of groups.entries()) {
    // A summary covers many gaps, so it follows the last one. That of a trace follows its example.
    const anchor = isMultiLine(template) ? selections.get(template.records[0]) : omissions.at(-1);
    anchor?.segments.push(notes[index] as NoteSegment);
  }
  return [...omissions, ...selections.values()];
}
