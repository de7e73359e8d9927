import { writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { hashText } from '../../src/core/util/hash.ts';
import { getMcpServerArgs } from '../../test/support/mcp.ts';
import { SampleRandom } from '../data/random.ts';
import { SAMPLE_QUERY } from '../data/samples.ts';
import { generateUniqueRecords, generateUniqueTexts, RETRIEVAL_QUERIES, TEXT_SIZES } from '../data/texts.ts';
import { createProjectDirectory, createTempDataPaths } from '../harness/data-directory.ts';
import { type BenchmarkSuite, formatSize } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDuration, measureDurations } from '../harness/timing.ts';

const RUN_COUNT = 30;

/** Measures the MCP server over stdio, with the official client. */
export const runMcpSuite: BenchmarkSuite = async function* () {
  const paths = createTempDataPaths();
  writeFileSync(paths.settings, JSON.stringify({ memory: true }));
  const client = new Client({ name: 'bench', version: '1' });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: getMcpServerArgs(paths),
    cwd: createProjectDirectory(paths),
  });
  async function callTool(name: string, values: object): Promise<void> {
    const { isError, content } = await client.callTool({ name, arguments: { ...values } });
    if (isError) throw new Error(`${name} returned an error: ${JSON.stringify(content)}`);
  }

  yield {
    name: 'startup, including tools/list',
    p50: await measureDuration(() => client.connect(transport).then(() => client.listTools())),
  };
  for (const charCount of TEXT_SIZES) {
    const durations = await measureDurations(generateUniqueTexts(RUN_COUNT, charCount), (content) =>
      callTool('headroom_compress', { content, query: SAMPLE_QUERY }),
    );
    yield createLatencyRow(`headroom_compress, ${formatSize(charCount)}`, durations, charCount);
    const content = generateUniqueRecords(charCount);
    await callTool('headroom_compress', { content });
    const retrievals = createRange(RUN_COUNT).flatMap(() => Object.values(RETRIEVAL_QUERIES));
    const retrievalDurations = await measureDurations(retrievals, (retrieval) =>
      callTool('headroom_retrieve', { hash: hashText(content), ...retrieval }),
    );
    yield createLatencyRow(`headroom_retrieve, all query types, ${formatSize(charCount)}`, retrievalDurations);
  }
  yield createLatencyRow(
    'headroom_stats',
    await measureDurations(createRange(RUN_COUNT), () => callTool('headroom_stats', {})),
  );
  const random = new SampleRandom();
  yield createLatencyRow(
    'memory_save',
    await measureDurations(createRange(100), () => callTool('memory_save', { content: random.generateParagraph(2) })),
  );
  yield createLatencyRow(
    'memory_search',
    await measureDurations(createRange(100), () => callTool('memory_search', { query: random.generateSentence() })),
  );
  yield {
    name: 'exit after stdin closes',
    p50: await measureDuration(() => client.close()),
    note: 'target: under 2 s',
  };
};
