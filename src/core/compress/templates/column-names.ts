import { splitWords } from '../../text/word-list.ts';
import { incrementCount } from '../../util/collections.ts';
import type { FieldKind } from './fields.ts';

/** One field of a template, as it appears in the template's first record. */
export interface FieldSample {
  kind: FieldKind;
  cell: string;
  /** The literal text before and after the field. */
  before: string;
  after: string;
  isConstant: boolean;
}

export const IP_ADDRESS = /^\/?\d{1,3}(?:\.\d{1,3}){3}$|^(?:[\da-f]{0,4}:){3,}[\da-f]{1,4}$/i;
export const OPAQUE_ID = /[\da-f]{8}-[\da-f]{4}|^(?=.*[a-f])[\da-f]{8,}$|^0x[\da-f]{6}|[a-z]_?-?\d{12}/i;
const NUMERIC_DATE = /^(?:\d{4}([-/.])\d\d\1\d\d|\d\d?([-/.])\d\d?\2\d{4})$/;
const DURATION = /^[\d.,]+(?:[nmu]?s|[mh])$/;
const SIZE = /^[\d.,]+[kmgt]?i?b$/i;
const KEY = /([A-Za-z][\w-]{0,30})(?:"? ?= ?["']?|": ?"?)$/;
const PREVIOUS_WORD = /(?<![\w.])([A-Za-z][\w-]{1,30}):? +["'#[]?$/;
const UNIT_WORD = /^ ([A-Za-z]{1,20}[^\Ws]s|ms|s|[KMG]i?B)\b(?![=:])/;
/** A level that no message precedes, as opposed to the status in "job 7: ERROR". */
export const LEVEL_WORD = /^(?:[\s\]|,-]|[A-Z]+ )*\[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\]?:? +\S/;
const LEVEL_AHEAD = /^[\s\]]*(?:[VDIWEF]|TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b/;
const FUNCTION_WORDS = new Set(
  splitWords('a an and as at by for from in is of on to was with trace debug info warn warning error fatal utc'),
);

/**
 * Names each field by its key, its format or an adjacent word. These are the names in markers and in retrieval filters.
 * A constant field that has no better name than "value" gets none.
 */
export function nameColumns(fields: readonly FieldSample[]): (string | undefined)[] {
  const nameCounts = new Map<string, number>();
  return fields.map((field, index) => {
    const name = findName(field, fields[index - 1], fields[index + 1]) ?? (field.isConstant ? undefined : 'value');
    const count = name === undefined ? 0 : incrementCount(nameCounts, name);
    return count > 1 ? `${name}_${count}` : name;
  });
}

function findName(field: FieldSample, previous?: FieldSample, next?: FieldSample): string | undefined {
  const { kind, cell, before, after } = field;
  const key = KEY.exec(before)?.[1];
  if (key) return key;
  if (kind === 'time' || kind === 'bar') return kind;
  if (NUMERIC_DATE.test(cell)) return 'date';
  if (IP_ADDRESS.test(cell)) return 'address';
  if (kind === 'path') return cell.startsWith('HTTP/') ? 'protocol' : 'path';
  if (before === ':' && IP_ADDRESS.test(previous?.cell ?? '')) return 'port';
  if (isProcessId(field, previous, next)) return 'pid';
  const previousWord = PREVIOUS_WORD.exec(before)?.[1];
  const label = previousWord && !FUNCTION_WORDS.has(previousWord.toLowerCase()) ? previousWord : undefined;
  if (kind === 'code') return label ?? 'status';
  if (kind === 'word') return label && /^(?:user|host|account)$/i.test(label) ? label : 'name';
  if (OPAQUE_ID.test(cell)) return label ?? 'id';
  // In "epoch 3 steps 40", the word after a number labels the next one.
  const unit = /^[-+]?[\d.,]+$/.test(cell) && !(next && /^ \w+ $/.test(after)) ? UNIT_WORD.exec(after)?.[1] : undefined;
  if (DURATION.test(cell)) return 'duration';
  return unit ?? (SIZE.test(cell) ? 'size' : label);
}

/** A process or thread id: in `sshd[412]`, or between the timestamp and the level. */
function isProcessId({ cell, before, after }: FieldSample, previous?: FieldSample, next?: FieldSample): boolean {
  if (!/^\d+$/.test(cell)) return false;
  if (before.endsWith('[') && after.startsWith(']')) return /\w\[$/.test(before) || previous?.kind === 'time';
  if (!previous || before.trim() !== '') return false;
  return (
    LEVEL_AHEAD.test(after) || (previous.kind === 'time' && after.trim() === '' && LEVEL_AHEAD.test(next?.after ?? ''))
  );
}
