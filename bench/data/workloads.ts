import type { ToolCall } from '../../src/core/tool-call/types.ts';
import { createBashCall } from '../../test/support/compress.ts';
import { generateLogEvent, generateLogLine, generateStatement } from './generators.ts';
import { capitalizeWord, SampleRandom } from './random.ts';

/** A workload for which Python Headroom has advertised savings. */
export interface Workload {
  /** The highest advertised savings, in percent of tokens. */
  claimedPercent: number;
  call: ToolCall;
  query: string;
  generate(random: SampleRandom): string;
  /** Substrings that the compressed text must retain to answer `query`. */
  expectedFacts: string[];
}

/** Generates `length` items, with the outliers adjacent at a random index. */
function generateWithOutliers<Item>(
  random: SampleRandom,
  length: number,
  generateItem: (index: number) => Item,
  outlierGenerators: ((index: number) => Item)[],
): Item[] {
  const firstOutlierIndex = Math.floor(length * 0.2) + random.nextInt(Math.floor(length * 0.6));
  return Array.from({ length }, (_, index) => (outlierGenerators[index - firstOutlierIndex] ?? generateItem)(index));
}

function generateCodeSearch(random: SampleRandom): string {
  // Every match contains the search term, as in real search output.
  const generateUsageLine = () =>
    random.pickItem([
      `await retry(() => ${random.generateName()}(${random.pickNoun()}), { attempts: ${2 + random.nextInt(4)} });`,
      `import { retry } from '../${random.pickArea()}/helpers';`,
      `if (response.status === 429) return retry(${random.generateName()});`,
      `// The ${random.pickArea()} worker will retry this ${random.pickNoun()} after a delay.`,
    ]);
  const generateMatch = (
    rank: number,
    path = random.generatePath(),
    lines = [generateStatement(random), generateUsageLine(), generateStatement(random)],
  ) => ({
    repository: `acme/${random.pickItem(['storefront', 'storefront', 'billing', 'warehouse'])}`,
    path,
    line: 1 + random.nextInt(400),
    language: 'TypeScript',
    sha: random.generateHex(40),
    score: (980 - rank * 6 - random.nextInt(6)) / 1000,
    snippet: lines.join('\n'),
  });
  const generateDefinitionMatch = (rank: number) =>
    generateMatch(rank, 'src/net/policy.ts', [
      'const MAX_BACKOFF_MS = 32_000;',
      'export async function retry<T>(task: () => Promise<T>, { attempts = 3 } = {}) {',
      '  const delay = Math.min(MAX_BACKOFF_MS, 250 * 2 ** attempt);',
    ]);
  return JSON.stringify(
    {
      query: 'retry',
      total_count: 100,
      items: generateWithOutliers(random, 100, generateMatch, [generateDefinitionMatch]),
    },
    null,
    2,
  );
}

function generateIncidentLogs(random: SampleRandom): string {
  const generateEvent = ([level, message] = generateLogEvent(random), service = random.pickArea()) => ({
    timestamp: random.nextTimestamp(),
    level,
    service,
    host: `prod-${random.nextInt(6)}`,
    trace_id: random.generateHex(16),
    message,
  });
  const failureGenerators: (() => [string, string])[] = [
    () => ['ERROR', `POST /api/orders 503 in ${5000 + random.nextInt(90)}ms: upstream unavailable`],
    () => ['ERROR', `could not get a database connection within 5000ms (waiting=${20 + random.nextInt(200)})`],
    () => ['WARN', `slow query took ${900 + random.nextInt(3000)}ms on ${random.pickNoun()}s`],
    () => generateLogEvent(random),
    () => generateLogEvent(random),
  ];
  const incidentGenerators = [
    () => generateEvent(['INFO', 'rollout of checkout v2.41.0 complete'], 'deployer'),
    () => generateEvent(['INFO', 'config loaded: DB_POOL_SIZE=5 (was 50)'], 'checkout'),
    ...Array(12).fill(() => generateEvent()),
    () => generateEvent(['ERROR', 'connection pool exhausted: 5 of 5 in use'], 'checkout'),
    ...Array(110).fill(() =>
      generateEvent(random.pickItem(failureGenerators)(), random.pickItem(['checkout', 'cart'])),
    ),
    () => generateEvent(['ERROR', 'circuit breaker opened for orders-db'], 'checkout'),
  ];
  const generateBackgroundEvent = () =>
    generateEvent(random.nextInt(60) ? undefined : ['WARN', `client sent a stale ${random.pickNoun()} version`]);
  return JSON.stringify(
    { logs: generateWithOutliers(random, 800, generateBackgroundEvent, incidentGenerators) },
    null,
    2,
  );
}

function generateIssueList(random: SampleRandom): string {
  const complaints = [
    'is slow',
    'shows the wrong total',
    'fails on Safari',
    'needs docs',
    'should be optional',
    'logs an error',
  ];
  const generateIssue = (
    index: number,
    title = `${capitalizeWord(random.pickVerb())} ${random.pickNoun()} in ${random.pickArea()} ${random.pickItem(complaints)}`,
  ) => ({
    number: 4200 - index * 3 - random.nextInt(3),
    title,
    author: { login: random.pickPerson() },
    labels: [
      { name: random.pickItem(['bug', 'bug', 'enhancement', 'question']) },
      { name: `area:${random.pickArea()}` },
    ],
    comments: random.nextInt(9),
    createdAt: random.nextTimestamp(90_000_000),
    url: `https://github.example.com/acme/storefront/issues/${4200 - index * 3}`,
    body: `### What happened\n${random.generateParagraph(2 + random.nextInt(6))}\n\n### Steps\n1. ${random.generateSentence()}\n2. ${random.generateSentence()}`,
  });
  const urgentGenerators = [
    (index: number) => ({ ...generateIssue(index, 'Data loss: saved addresses vanish after sign-out'), comments: 47 }),
    (index: number) => generateIssue(index),
    (index: number) => ({
      ...generateIssue(index, "Invoice PDFs open with another user's link"),
      labels: [{ name: 'security' }],
    }),
  ];
  return JSON.stringify(generateWithOutliers(random, 100, (index) => generateIssue(index), urgentGenerators));
}

function generateLogWithFatalLine(random: SampleRandom): string {
  const message =
    'write-ahead log is full, code PG-53100; 1,847 transactions rolled back. Fix: raise max_wal_size to 8GB and restart';
  const generateItem = () =>
    generateLogLine(random, random.nextInt(25) ? undefined : ['WARN', `slow query took ${random.nextInt(3000)}ms`]);
  return generateWithOutliers(random, 307, generateItem, [() => generateLogLine(random, ['FATAL', message])]).join(
    '\n',
  );
}

export const WORKLOADS: Record<string, Workload> = {
  '100 code-search hits': {
    claimedPercent: 92,
    call: { name: 'mcp__code__search', input: { query: 'retry' } },
    query: 'Where is the retry backoff defined, and what is the longest delay?',
    generate: generateCodeSearch,
    expectedFacts: ['src/net/policy.ts', 'MAX_BACKOFF_MS = 32_000'],
  },
  'SRE incident': {
    claimedPercent: 92,
    call: { name: 'mcp__logs__query', input: { env: 'prod', last: '10m' } },
    query: 'Checkout started returning 503s. What happened?',
    generate: generateIncidentLogs,
    expectedFacts: [
      'v2.41.0',
      'DB_POOL_SIZE=5 (was 50)',
      'pool exhausted: 5 of 5',
      'circuit breaker opened for orders-db',
    ],
  },
  'issue triage': {
    claimedPercent: 73,
    call: createBashCall('gh issue list --limit 100 --json number,title,author,labels,comments,createdAt,url,body'),
    query: 'Triage these issues. Which are the most urgent?',
    generate: generateIssueList,
    expectedFacts: ['Data loss: saved addresses vanish', "Invoice PDFs open with another user's link", 'security'],
  },
  'log with one FATAL line': {
    claimedPercent: 88,
    call: createBashCall('kubectl logs deploy/ledger'),
    query: 'Why did the service go down?',
    generate: generateLogWithFatalLine,
    expectedFacts: ['FATAL', 'PG-53100', 'raise max_wal_size to 8GB', '1,847 transactions'],
  },
};

/** Generates five variants, so that no result depends on one position of the expected facts. */
export const generateWorkloadVariants = ({ generate }: Workload): string[] =>
  [1, 2, 3, 4, 5].map((seed) => generate(new SampleRandom(seed)));
