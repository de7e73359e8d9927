import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { SAMPLE_QUERY } from '../data/samples.ts';
import { generateUniqueRecords, generateUniqueTexts, RETRIEVAL_QUERIES, TEXT_SIZES } from '../data/texts.ts';
import { generateSteps, MEAN_RESULT_CHARS, SIZE_MULTIPLIERS } from '../data/traffic.ts';
import { bundledLibrary } from '../harness/bundle.ts';
import { type BenchmarkSuite, formatSize } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDuration, measureDurations } from '../harness/timing.ts';

const { compress, compressText, retrieve } = bundledLibrary;
const RUN_COUNT = 30;

/** Measures the library in the caller's process. Durations include exact token counting. */
export const runLibrarySuite: BenchmarkSuite = async function* () {
  const [first = ''] = generateUniqueTexts(1, TEXT_SIZES[0] ?? 0);
  yield { name: 'first call, which loads the token table', p50: await measureDuration(() => compressText(first)) };
  for (const charCount of TEXT_SIZES) {
    const durations = await measureDurations(generateUniqueTexts(RUN_COUNT, charCount), (text) =>
      compressText(text, { query: SAMPLE_QUERY }),
    );
    yield createLatencyRow(`compressText, ${formatSize(charCount)}`, durations, charCount);
  }
  for (const scale of SIZE_MULTIPLIERS) {
    const steps = generateSteps(scale, MEAN_RESULT_CHARS * scale);
    const histories = steps.map((_, turn) => REQUEST_FORMATS.chat.request(steps.slice(0, turn + 1)).messages);
    const durations = await measureDurations(histories, (messages) => compress(messages, { retrievable: true }));
    yield createLatencyRow(`compress, each turn, results of ${formatSize(MEAN_RESULT_CHARS * scale)}`, durations);
  }
  for (const charCount of TEXT_SIZES) {
    const { hash = '' } = await compressText(generateUniqueRecords(charCount));
    for (const [name, retrieval] of Object.entries(RETRIEVAL_QUERIES)) {
      const durations = await measureDurations(createRange(RUN_COUNT), () => retrieve(hash, retrieval));
      yield createLatencyRow(`retrieve, ${name}, ${formatSize(charCount)}`, durations);
    }
  }
};
