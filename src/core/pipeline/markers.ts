import type { ColumnSummary, GroupSummary, ValueCount } from '../compress/omission.ts';
import type { OmittedSegment, Segment } from '../compress/types.ts';
import type { Lines } from '../text/lines.ts';
import { RETRIEVE_TOOL_NAME } from '../tool-call/tool-patterns.ts';
import { formatPlainCount } from '../util/format.ts';

/** A shorter omission gets no line range: it costs more than it helps, since a query for an adjacent line finds it. */
const MIN_LINES_FOR_RANGE = 20;
const MARKER = /^«[\x21-\x7e][^\n]*»\r?$|«[^«»\n]*(?:headroom_retrieve hash=[0-9a-f]+| characters, up to)»/m;
const SELECTION_NOTICE = 'This output is a selection. For the rest: ';
/** A value that is empty or contains a summary's own separators. */
const AMBIGUOUS_VALUE = /^$|^\s|\s$|[,;] |[×\n\r]/;

/** Whether `text` contains a marker or text that the model could not distinguish from one. */
export const containsMarker = (text: string): boolean => text.includes('«') && MARKER.test(text);

/**
 * Renders the text that the model reads. The last omission includes `hash`. Spans are offsets into `original`, without
 * which no omission states the lines of the result that it covers.
 */
export function renderSegments(segments: readonly Segment[], original: Lines | undefined, hash: string): string {
  const lastOmittedIndex = segments.findLastIndex((segment) => segment.type === 'gap');
  const isSelection = segments.some((segment) => segment.type === 'gap' && segment.rule.name === 'ranked');
  const retrievalHint = `. ${isSelection ? SELECTION_NOTICE : ''}${formatRetrieveCall(hash)}`;
  let text = '';
  for (const [index, segment] of segments.entries()) {
    if (index > 0 && !segment.inline) text += '\n';
    if (segment.type === 'shown') text += segment.text;
    else if (segment.type === 'note')
      text += formatMarker(segment.group ? describeGroup(segment.text, segment.group) : segment.text);
    else text += formatMarker(describeOmission(segment, original) + (index === lastOmittedIndex ? retrievalHint : ''));
  }
  return text;
}

export const formatMarker = (text: string): string => `«${text.replace(/[«»]/g, '"').replace(/\s*[\r\n]\s*/g, ' ')}»`;

export const formatRetrieveCall = (hash: string): string => `${RETRIEVE_TOOL_NAME} hash=${hash}`;

function describeOmission({ count, unit, span, rule }: OmittedSegment, original: Lines | undefined): string {
  const { titles, firstLine: fileLine } = rule.name === 'ranked' ? rule : {};
  const hasRange = original && span && unit === 'line' && count >= MIN_LINES_FOR_RANGE;
  const firstLine = fileLine ?? (hasRange ? original.findLineIndex(span[0]) + 1 : undefined);
  const range = firstLine === undefined ? '' : ` (${firstLine}-${firstLine + count - 1})`;
  const description =
    rule.name === 'pattern' ? rule.description : titles?.length ? `including ${titles.join('; ')}` : undefined;
  return `${formatPlainCount(count, unit)} not shown${range}${description ? `, ${description}` : ''}`;
}

/** For example: `594 omitted lines "GET <path> <status>"; path: /health; status: 200 ×571, 404 ×23`. */
function describeGroup(label: string, { unit, records, template, columns, isPartial }: GroupSummary): string {
  const count = formatPlainCount(records.length, `omitted ${unit}`);
  const templateText = template?.map((literal, index) => (index > 0 ? `<${columns[index - 1]?.name}>` : '') + literal);
  const heading = `${label ? `${label}: ` : ''}${count}${templateText ? ` "${templateText.join('').trim()}"` : ''}`;
  const claims = columns.map((column) => describeColumn(column, records.length));
  return [heading, ...claims, ...(isPartial ? ['other fields not summarized'] : [])].join('; ');
}

function describeColumn({ name, claim, cellOffsets }: ColumnSummary, recordCount: number): string {
  const cellCount = cellOffsets.length / 2;
  const absence = cellCount < recordCount ? ` (absent in ${recordCount - cellCount})` : '';
  if (claim.type === 'range') {
    const unreadable = claim.unreadableCount > 0 ? ` (${claim.unreadableCount} not a ${claim.scale})` : '';
    return `${name} ${claim.min} to ${claim.max}${unreadable}${absence}`;
  }
  const [[firstValue = '', topCount = 0] = []] = claim.counts;
  if (claim.type === 'values' && topCount === recordCount) return `${name}: ${formatValue(firstValue)}`;
  const isUnique = claim.counts.every(([, count]) => count === 1);
  const values = claim.counts.map(isUnique ? ([value]) => formatValue(value) : formatValueCount).join(', ');
  if (claim.type === 'values') return `${name}: ${values}${isUnique && cellCount > 1 ? ' (once each)' : ''}${absence}`;
  return `${name}: ${claim.distinctCount} distinct${values && `, ${isUnique ? 'such as' : 'most often'} ${values}`}${absence}`;
}

const formatValueCount = ([value, count]: ValueCount): string => `${formatValue(value)} ×${count}`;

const formatValue = (value: string): string => (AMBIGUOUS_VALUE.test(value) ? JSON.stringify(value) : value);
