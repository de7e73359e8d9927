import { createAlternation } from '../text/word-list.ts';
import type { FileClass } from './types.ts';

const SOURCE_EXTENSIONS = createAlternation(`
  [cm]?[jt]sx? vue svelte astro s?css less pyi? rb php pl pm lua r jl go rs zig [ch] [ch]pp cc cs fs java kts? scala
  clj groovy gradle swift mm? dart exs? erl hs ml el vim (ba|z|fi)?sh psm?1 bat sql graphql proto cmake mk nix tf hcl
  ya?ml toml ini cfg conf cnf properties env service jsonc json5 html? j2 tpl`);
/** Source and configuration file names, in any directory. */
const SOURCE_PATH = new RegExp(`\\.(${SOURCE_EXTENSIONS})$|(^|/)(dockerfile|makefile|gemfile|jenkinsfile|\\.\\w+rc)$`);
/** JSON files that are edited by hand, even if they contain many similar entries. */
const JSON_CONFIG_PATH =
  /(^|[/.-])(package|composer|deno|manifest|settings|keybindings|launch|\w*config|\w+rc|schema|openapi|swagger|vercel|firebase|redirects|renovate)(\.[\w-]+)?\.json$|(^|\/)(\.vscode|\.github|\.devcontainer|config|_?locales?|i18n|l10n|lang|translations)\/.*\.json$/;
const DOCUMENT_PATH = /\.(md|mdx|markdown|rst|adoc|tex|org|pod)$|(^|\/)(readme|licen[cs]e|changelog|notice)[^/]*$/;

const FILE_CLASS_PATTERNS: [FileClass, RegExp][] = [
  [
    'generated',
    /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lockb?|[^/]+\.lockfile)$|\.min\.(js|css)$|\.(js|css)\.map$/,
  ],
  ['document', DOCUMENT_PATH],
  ['source', SOURCE_PATH],
  ['source', JSON_CONFIG_PATH],
  ['data', /\.(json|jsonl|ndjson|geojson|csv|tsv|psv)(\.gz)?$/],
  ['log', /\.(log|out|err|output)(\.[\d-]+)?(\.gz)?$|(^|\/)(std(out|err)|syslog|[a-z]+_log)$|^\/var\/log\//],
  ['document', /\.txt$/],
];

const HTTP_URL = /^https?:\/\/([^/?#]+)([^?#]*)/;
const RAW_FILE_URL = /^(raw|gist)\.githubusercontent\.|^(unpkg\.com|cdn\.jsdelivr\.net)\/|\/raw(\/|$)/;
/** Web pages whose URL can end like a file name: `/wiki/Node.js`. */
const WEB_PAGE_URL = /\.(html?|php)$|^(www\.|api\.)?(github|gitlab|npmjs)\.|\/(blob|tree|wiki)\//;

function findFileClass(path: string): FileClass | undefined {
  const normalizedPath = path.replaceAll('\\', '/').toLowerCase();
  return FILE_CLASS_PATTERNS.find(([, pattern]) => pattern.test(normalizedPath))?.[0];
}

/** Classifies `path` by name. An unknown name is classified as source, which is protected from omission. */
export const classifyFile = (path: string): FileClass => findFileClass(path) ?? 'source';

const findWordFileClass = (word: string): FileClass | undefined =>
  /^\S{1,500}$/.test(word) ? findFileClass(word) : undefined;

/** Whether an arbitrary `word` is a file name of a known class. */
export const isKnownFileName = (word: string): boolean => findWordFileClass(word) !== undefined;

/** Whether an arbitrary `word` is the name of a source, configuration or document file. */
export function isSourceOrDocumentName(word: string): boolean {
  const fileClass = findWordFileClass(word);
  return fileClass === 'source' || fileClass === 'document';
}

/** Returns the path of the file that `url` downloads, or `undefined` for a web page or an API endpoint. */
export function parseDownloadPath(url: string): string | undefined {
  const [, host = '', path = ''] = HTTP_URL.exec(url) ?? [];
  if (RAW_FILE_URL.test(host + path)) return path;
  const isFile = /\.\w+$/.test(path) && isSourceOrDocumentName(path.replace(/^.*\//, ''));
  return isFile && !WEB_PAGE_URL.test(host + path) ? path : undefined;
}
