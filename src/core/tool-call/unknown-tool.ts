import { createAlternation } from '../text/word-list.ts';
import { isKnownFileName, parseDownloadPath } from './file-class.ts';
import { PATH_KEYS } from './tool-patterns.ts';
import type { ToolCallInfo } from './types.ts';

const createNamePattern = (words: string): RegExp => new RegExp(`(^|_)(${createAlternation(words)})(_|$)`);

/** Tools that take a file name but return something other than the file's content. */
const FILE_PROCESSING_TOOL = createNamePattern(
  'run execute tests? lint check build compile diagnostics search find query references',
);
const FILESYSTEM_TOOL = /file|(^|_)fs_/;
const LOOKUP_TOOL = createNamePattern(String.raw`
  \w*search query lookup ask retriev\w+ rag kb knowledge\w* passages? chunks? docs documentation articles? news wiki\w*
  web\w* fetch\w* url http pages? html brows\w+ scrape \w*crawl playwright puppeteer`);
const LOOKUP_KEYS = ['query', 'q', 'question'];

/** Arguments that may name a file. Under another key, `Node.js` is a title and `docs.rs` a host. */
const LOCATION_KEY = /(path|file(_?name)?|doc(ument)?|source|src|resource|location|target|note|uri|url)s?$/i;
const OUTPUT_KEY = /^(out|dest|save)/i;
const HTTP_URL = /^https?:\/\//;
const SCHEMELESS_URL = /^www\.|^[\w.-]+\.(com|org|net|io|dev)(\/|$)/;
const LOCAL_PATH = /^(file:\/\/|(~|\.\.?|[A-Za-z]:)?[/\\])/;

/** Returns the files whose content an unknown tool probably returns. `name` is in snake case. */
export function inferReadFiles(name: string, args: Record<string, unknown>): string[] {
  if (FILE_PROCESSING_TOOL.test(name)) return [];
  return getLocationArguments(args).flatMap((location) => {
    if (HTTP_URL.test(location)) return parseDownloadPath(location) ?? [];
    const isFile = !SCHEMELESS_URL.test(location) && isKnownFileName(location.replaceAll(' ', '_'));
    return isFile ? location : [];
  });
}

/**
 * Infers the source of an unknown tool's output from `name` and `args`. Returns `undefined` if neither indicates it.
 */
export function inferProvenance(name: string, args: Record<string, unknown>): ToolCallInfo['provenance'] {
  const locations = getLocationArguments(args);
  if (locations.some((location) => HTTP_URL.test(location) || SCHEMELESS_URL.test(location))) return 'lookup';
  if (FILESYSTEM_TOOL.test(name) || locations.some((location) => LOCAL_PATH.test(location))) return 'disk';
  if (LOOKUP_TOOL.test(name) || LOOKUP_KEYS.some((key) => key in args)) return 'lookup';
  return PATH_KEYS.some((key) => key in args) ? 'disk' : undefined;
}

const getLocationArguments = (args: Record<string, unknown>): string[] =>
  Object.entries(args)
    .filter(([key]) => LOCATION_KEY.test(key) && !OUTPUT_KEY.test(key))
    .flatMap(([, value]) => value)
    .filter((value) => typeof value === 'string');
