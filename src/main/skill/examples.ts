import { compressToolResult } from '../../core/pipeline/compress-result.ts';
import { Lines } from '../../core/text/lines.ts';
import { estimateTokens } from '../../core/tokens/estimate.ts';
import {
  generateOrdersCall,
  generateSearchCall,
  generateServiceLogCall,
  generateTestRunCall,
} from '../demo/samples.ts';

const PREVIEW_LINE_COUNT = 12;
const SAMPLE_TIME = Date.UTC(2026, 5, 1, 9);

const EXAMPLES = [
  { title: 'A log', createSample: () => generateServiceLogCall(SAMPLE_TIME), query: 'Why did the payment fail?' },
  { title: 'JSON', createSample: generateOrdersCall, query: 'Which orders failed?' },
  { title: 'A test run', createSample: generateTestRunCall, query: '' },
  { title: 'Search hits', createSample: generateSearchCall, query: '' },
];

const formatCodeBlock = (text: string): string => `\`\`\`\n${text}\n\`\`\``;

/** Generates `examples.md` with the same pipeline that the script bundles, so that it cannot become outdated. */
export async function buildSkillExamples(): Promise<string> {
  const sections = ['# Before and after', 'The data is made up. Token counts are estimates.'];
  for (const { title, createSample, query } of EXAMPLES) {
    const text = createSample().result;
    const compression = await compressToolResult({
      text,
      query,
      level: 'balanced',
      retrievable: true,
      contextTokens: 0,
    });
    const compressedText = 'text' in compression ? compression.text : text;
    const lines = new Lines(text);
    sections.push(
      `## ${title}`,
      `Before: ${estimateTokens(text)} tokens in ${lines.length} lines, which begin:`,
      formatCodeBlock(lines.slice(0, PREVIEW_LINE_COUNT)),
      `After${query && `, with \`-q "${query}"\``}: ${estimateTokens(compressedText)} tokens.`,
      formatCodeBlock(compressedText),
    );
  }
  return `${sections.join('\n\n')}\n`;
}
