import { createAlternation } from '../../text/word-list.ts';
import { NAMED_DATE_SOURCE, TIMESTAMP_SOURCE } from '../shared/timestamp.ts';

/**
 * `code` is a status or error code. It identifies the event, so records with different codes never share a template.
 * `word` is a name without digits, and `value` any other token with a digit.
 */
export type FieldKind = 'time' | 'path' | 'code' | 'word' | 'bar' | 'value';

/** The variable parts of one record. */
export interface RecordFields {
  /** The record with a placeholder for each field and without padding. Records of one template have the same key. */
  key: string;
  /** The flat start and end offsets of the fields. */
  offsets: number[];
  kinds: FieldKind[];
}

export const PLACEHOLDER = '\0';
/** A longer record has no fields, so it can share a template only with its exact copies. */
const MAX_RECORD_CHARS = 16_000;

const TOKEN_CHAR = String.raw`[\w.$@%+~/\\-]`;
/** A path continues through its query string, and a number through its digit grouping or decimal comma. */
const PATH = String.raw`(?=${TOKEN_CHAR}{0,200}?[A-Za-z])[\w.$@%+~-]*[/\\][\w.$@%+~/\\?=&-]*`;
const NUMBER_TAIL = String.raw`(?:(?<=\d)(?:,(?=\d)|['’\u00a0\u202f](?=\d{3}))${TOKEN_CHAR}+)*`;
/** An IPv6 or MAC address. */
const HEX_ADDRESS = String.raw`(?:[\da-fA-F]{0,4}:){3,15}[\da-fA-F]{1,4}(?![\w:]|\.\d)`;
/** The component or thread that a logger prints after the level: `INFO [billing]`. */
const COMPONENT = String.raw`(?<=(?:TRACE|DEBUG|INFO|WARN|WARNING)\]? {1,3}\[)[a-z][A-Za-z_.-]*(?=\])`;
const FIELD = new RegExp(
  [
    String.raw`(?<![\d:])(${TIMESTAMP_SOURCE}|${NAMED_DATE_SOURCE})(?!\d|:[\da-fA-F]{2}:)`,
    String.raw`(?<!${TOKEN_CHAR})(?:(${PATH})|(${HEX_ADDRESS}|−?[€£]?[A-Za-z_.$@%+~/\\-]*\d${TOKEN_CHAR}*${NUMBER_TAIL}))`,
    String.raw`((?<=\b(?:r?user|username|logname|r?host|hostname)=)[A-Za-z][\w.@-]*|${COMPONENT})`,
    String.raw`([\u2580-\u259f━╸╺]+|(?<=\[)[=#]+>?[.-]*)`,
  ].join('|'),
  'gm',
);
const KINDS_BY_GROUP: FieldKind[] = ['time', 'path', 'value', 'word', 'bar'];

const CODE_LABELS = createAlternation(
  'level severity status status_?code code errno error exit rc reason signal hresult sqlstate',
);
const CODE_PREFIX = new RegExp(String.raw`(?:\b(?:${CODE_LABELS})["=: ]+|HTTP/[\d.]+"? )$`, 'i');
const REQUEST_PREFIX = /\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +\S+ +$/;
const HTTP_STATUS = /^[1-5]\d\d$/;
const CODE_PREFIX_CHARS = 20;
const REQUEST_PREFIX_CHARS = 500;
const MAX_CODE_CHARS = 10;
/** Tokens that state an outcome although they have a digit or a slash: a glog level, `step3_FAILED`, `ok/skipped`. */
const OUTCOME_TOKEN = /^[IWEF]\d{4}$|^(?![./]).*(?:FAIL|ERROR|(?<![A-Za-z/])(?:fail|error|skip))/;

/** Finds the fields of `record`, whose offset in the payload is `recordOffset`. */
export function scanFields(record: string, recordOffset: number): RecordFields {
  const offsets: number[] = [];
  const kinds: FieldKind[] = [];
  if (record.length > MAX_RECORD_CHARS || record.includes(PLACEHOLDER)) return { key: `\n${record}`, offsets, kinds };
  let key = '';
  let literalStart = 0;
  FIELD.lastIndex = 0;
  for (let match = FIELD.exec(record); match; match = FIELD.exec(record)) {
    const { index } = match;
    let cell = match[0];
    let kind = KINDS_BY_GROUP[match.indexOf(cell, 1) - 1] ?? 'value';
    // A trailing "-" is punctuation, as in "512M->96M". In a cell it would be read as a minus sign.
    while (kind !== 'bar' && (cell.endsWith('.') || cell.endsWith('-'))) cell = cell.slice(0, -1);
    if (kind !== 'time' && OUTCOME_TOKEN.test(cell)) continue;
    if (kind === 'value' && isCode(cell, record, index, kinds.at(-1))) kind = 'code';
    key += `${record.slice(literalStart, index).trim()}${PLACEHOLDER}${kind === 'code' ? cell : kind[0]}${PLACEHOLDER}`;
    literalStart = index + cell.length;
    offsets.push(recordOffset + index, recordOffset + literalStart);
    kinds.push(kind);
  }
  // Indentation is structure in a tree, but only padding before a right-aligned number.
  const indentation = /^[ \t]*(?=[^\s\d])/.exec(record)?.[0] ?? '';
  return { key: indentation + (key + record.slice(literalStart).trim()).replace(/[ \t\r]{2,}/g, ' '), offsets, kinds };
}

function isCode(cell: string, record: string, index: number, previousKind?: FieldKind): boolean {
  if (cell.length > MAX_CODE_CHARS || cell.includes('.')) return false;
  if (CODE_PREFIX.test(record.slice(Math.max(0, index - CODE_PREFIX_CHARS), index))) return true;
  if (previousKind !== 'path' || !HTTP_STATUS.test(cell)) return false;
  return REQUEST_PREFIX.test(record.slice(Math.max(0, index - REQUEST_PREFIX_CHARS), index));
}
