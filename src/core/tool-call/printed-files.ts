import { isSourceOrDocumentName, parseDownloadPath } from './file-class.ts';
import { SEARCH_OPTION_WITH_VALUE } from './program-patterns.ts';
import type { ShellPipeline, ShellStage } from './shell-parser.ts';
import type { ToolAction } from './types.ts';

const SCRIPT_OPERAND_PROGRAM = /^(sed|awk|jq|yq)$/;
/** Programs that print part of their file operand. */
const FILE_FILTER_PROGRAM = /^(jq|yq|xmllint|cut|sort|uniq|fold|expand|column|iconv)$/;
const BASE64_DECODE = /^base64 (-d|-D|--decode)\b/;
const MATCHES_ANY_LINE = /^\^?(\.[*+]?|\\S)?\$?$/;
/** An inverted match, or so much context that the match only selects where to start reading. */
const FILE_READ_OPTION = / (-[a-zA-Z]*v[a-zA-Z]*|--invert-match|--passthru|-[AC] ?([4-9]\d|\d{3,})) /;
const NO_LINES_OPTION = / (-[a-zA-Z]*[clLo][a-zA-Z]*|--count|--files-with\S+) /;

/** Returns the files whose content a shell pipeline prints, or `undefined` if it prints no file content. */
export function findPrintedFiles(action: ToolAction, words: ShellStage, filters: ShellPipeline): string[] | undefined {
  if (action === 'read') return getFileOperands(words);
  if (filters.some((stage) => BASE64_DECODE.test(stage.join(' ')))) return [];
  if (action === 'search') return isFileReadViaSearch(words) ? parseSearchOperands(words).files : undefined;
  const files =
    action === 'fetch'
      ? words.flatMap((word) => parseDownloadPath(word) ?? [])
      : getFileOperands(words).filter(
          (word) => FILE_FILTER_PROGRAM.test(words[0] ?? '') && isSourceOrDocumentName(word),
        );
  return files.length > 0 ? files : undefined;
}

function getFileOperands([program, ...rest]: ShellStage): string[] {
  const operands = rest.filter((word) => !/^(-|\+?\d+$)/.test(word));
  if (program === 'git') return operands.slice(1).map((object) => object.replace(/^[^:]*:/, ''));
  return SCRIPT_OPERAND_PROGRAM.test(program ?? '') ? operands.slice(1) : operands;
}

function isFileReadViaSearch(words: ShellStage): boolean {
  const options = `${words.filter((word) => !word.includes(' ')).join(' ')} `;
  const { pattern = '', files } = parseSearchOperands(words);
  if (files.length === 0 || NO_LINES_OPTION.test(options)) return false;
  return MATCHES_ANY_LINE.test(pattern) || FILE_READ_OPTION.test(options);
}

/** Parses the pattern and file operands of grep and similar programs. */
export function parseSearchOperands(words: ShellStage): { pattern?: string; files: string[] } {
  const rest = words.slice(words[0] === 'git' ? 2 : 1);
  const explicitPatterns = rest.filter((_, index) => rest[index - 1] === '-e');
  const operands = rest.filter(
    (word, index) => !word.startsWith('-') && !SEARCH_OPTION_WITH_VALUE.test(rest[index - 1] ?? ''),
  );
  if (explicitPatterns.length > 0) return { pattern: explicitPatterns.join('|'), files: operands };
  return { pattern: operands[0], files: operands.slice(1) };
}
