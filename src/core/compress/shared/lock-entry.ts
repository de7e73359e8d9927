import type { LineRange } from './line-ranges.ts';

/** The lines of one package in a lock file. */
export interface LockEntry extends LineRange {
  name: string;
  version: string;
  /** The origin of the package's download URL, unless that is a public registry. */
  registry?: string;
  /** The indexes of the lines that state `version` and `registry`. */
  versionLine: number;
  registryLine?: number;
}

const NON_PACKAGE_FIELDS = String.raw`\w*[dD]ependencies\w*|packages|default|develop|engines|requires|funding|bin|source|dist|require(?:-dev)?`;

/** A name that is one of the entry's fields, whose other fields have the same indentation. */
const NAME_FIELD = /^(?:name = | {12}"name": )"(?<name>[^"]+)"/; // Cargo, Poetry, uv, Composer
/** Lines that start an entry. */
const NAME_PATTERNS = [
  NAME_FIELD,
  new RegExp(`^\\s*"(?!(?:${NON_PACKAGE_FIELDS})")(?:node_modules/)?(?<name>[^"]+)": \\{`), // npm, Pipfile
  /^"?(?<name>@?[^\s@"]+)@.*:\s*$/, // Yarn
  /^ {2}['/]?(?<name>@?[^\s@']+)@(?<version>\d[^\s:'(]*)/, // pnpm
  /^ {4}"[^"]+": \["(?<name>@?[^@"]+)@(?<version>[^"]+)", "",/, // Bun
  /^(?<name>\S+) (?<version>v[^\s/]+)(?:\/go\.mod)? h1:/, // Go
  /^ {4}(?<name>[\w.-]+) \((?<version>\d[^)]*)\)/, // Bundler
];
const VERSION_FIELD = /^\s*"?version"?(?::| =)? "?([^\s",]+)/;
const TOML_SECTION = /^\[(?!package\.)/;
const TARBALL_URL = /^\s*"?resolved"?:? "(https?:\/\/[^"]+\.tgz)(?:#[\da-f]{40})?",?\s*$/;
const PUBLIC_REGISTRY = /^https:\/\/registry\.(npmjs\.org|yarnpkg\.com)$/;
const MAX_PARSED_CHARS = 300;

/** Lines that follow from a package's name and version, and say nothing about its source or its requirements. */
const RELEASE_METADATA = new RegExp(
  `^(?:${[
    // Structure
    /[\s{}[\](),]*$|\[\[package\]\]|\[package\.(dependencies|extras)\]/,
    /\s*"?(\w*[dD]ependencies|requires|engines|funding|files|wheels|hashes)"?( =|:)[\s{[]*$/,
    // Checksums and public registries
    /\s*"?(integrity|checksum|shasum)\b| +resolution: (\{integrity: [^\s,]+\}|"\S+@npm:[\w.-]+")\s*$/,
    / +(\{file = "[^"]+", hash = )?"sha256:|(sdist =| +) \{ url = "https:\/\/files\.pythonhosted\.org\//,
    /source = ("registry\+https:\/\/github\.com\/rust-lang\/crates\.io-index"|\{ registry = "https:\/\/pypi\.org\/simple" \})/,
    // Dependency ranges, except those of the runtime
    /\s*["']?(?!(node|php|python-versions)\b[^-/.])[\w@./-]+["']?(:| =)? ["'(]?(npm:)?([~^<>=]+ ?v?\d|\d+\.|\*|\d{1,3}")[^:/#]*$/,
    / "[\w .-]+",\s*$| {4}\{ name = "[\w.-]+" \},\s*$/,
    // Descriptions, permissive licenses and funding
    /\s*"?(description"?( =|:) |license": "(MIT|ISC|BSD-[23]-Clause|Apache-2\.0)"|languageName: node|linkType: hard)/,
    /\s*"(type": "(github|opencollective|patreon|tidelift)"|url": "https:\/\/(github\.com\/sponsors|opencollective\.com|tidelift\.com)\/)/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
);

export const isReleaseMetadata = (line: string): boolean => RELEASE_METADATA.test(line.slice(0, MAX_PARSED_CHARS));

/** For example, `6.14.0` or `6.14.0 from https://npm.example.com`. */
export const formatRelease = ({ version, registry }: LockEntry): string =>
  registry ? `${version} from ${registry}` : version;

/** Finds the entries of `lines`, which may be an excerpt, that have both a name and a version. */
export function parseLockEntries(fullLines: readonly string[]): LockEntry[] {
  const lines = fullLines.map((line) => line.slice(0, MAX_PARSED_CHARS));
  const entries: LockEntry[] = [];
  for (const [from, line] of lines.entries()) {
    const entry = parseEntry(lines, from, line);
    if (!entry) continue;
    // npm 6 nests entries.
    const parent = entries.at(-1);
    if (parent && parent.to > from) parent.to = from;
    entries.push(entry);
  }
  return entries;
}

function parseEntry(lines: readonly string[], from: number, nameLine: string): LockEntry | undefined {
  const groups = parseNameLine(nameLine);
  if (!groups?.name) return undefined;
  const entry: LockEntry = { from, to: from + 1, name: groups.name, version: groups.version ?? '', versionLine: from };
  const minIndent = nameLine.search(/\S/) + (NAME_FIELD.test(nameLine) ? 0 : 1);
  for (let line = lines[entry.to]; line !== undefined; line = lines[++entry.to]) {
    const indent = line.search(/\S/);
    if ((indent !== -1 && indent < minIndent) || TOML_SECTION.test(line)) break;
    if ((!entry.version || indent === minIndent) && parseNameLine(line)) break;
    const version = entry.version ? undefined : VERSION_FIELD.exec(line)?.[1];
    if (version) Object.assign(entry, { version, versionLine: entry.to });
    else if (entry.registryLine === undefined) parseRegistry(entry, line);
  }
  return entry.version ? entry : undefined;
}

const parseNameLine = (line: string): { name?: string; version?: string } | undefined =>
  NAME_PATTERNS.find((pattern) => pattern.test(line))?.exec(line)?.groups;

/** Sets the registry of `entry` if `line` has the URL at which a registry serves exactly that name and version. */
function parseRegistry(entry: LockEntry, line: string): void {
  const url = TARBALL_URL.exec(line)?.[1];
  if (!url) return;
  const name = entry.name.replace(/^.*node_modules\//, '');
  const path = `/${name}/-/${name.replace(/^.*\//, '')}-${entry.version}.tgz`;
  if (!url.endsWith(path)) return;
  const registry = url.slice(0, -path.length);
  entry.registryLine = entry.to;
  if (!PUBLIC_REGISTRY.test(registry)) entry.registry = registry;
}
