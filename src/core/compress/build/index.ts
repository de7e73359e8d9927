import { Lines } from '../../text/lines.ts';
import type { ToolCallInfo } from '../../tool-call/types.ts';
import { looksLikeLog } from '../log/index.ts';
import { createPassthroughContent } from '../segments.ts';
import { sampleLines } from '../shared/sampling.ts';
import { hasDocumentHeader, hasSourceHeader, isSourceOrDocument } from '../shared/source-detection.ts';
import { collapseRedundantLines } from '../text/collapse.ts';
import type { Compressor } from '../types.ts';
import { createBuildRewrites } from './rewrites.ts';
import { identifyTools } from './tools/index.ts';

/** Characters at each end of the output that are searched for a banner before all of it is parsed. */
const BANNER_SAMPLE_CHARS = 8000;
/** A finding of a compiler or linter, or the location line of one. */
const FINDING =
  /^\S+\.[a-z]\w*(?::\d+:\d*:? |\(\d+,\d+\): )|^\s+\d+:\d+ +(?:error|warning) |^\s*--> \S+:\d+|^In \S+ line \d+:/;
const MIN_FINDING_COUNT = 4;
/** Maven's lines have a level, like those of a service's log. */
const MAVEN_LINE = /^\[(?:INFO|ERROR)\] (?:-{3}|\+- |BUILD|Tests run|Download|\S+:\[\d)/m;

/** Compresses test runs, compiler and linter output, package installs, infrastructure plans and CI logs. */
export const compressBuild: Compressor = (payload, context) => {
  if (!isBuildOutput(payload, context.callInfo)) return undefined;
  const lines = new Lines(payload);
  const rewrites = createBuildRewrites(lines, identifyTools(payload, context.callInfo.programs), context);
  // Declining would pass the output to a compressor that does not know which lines are findings.
  const segments = collapseRedundantLines(lines, context, rewrites) ?? createPassthroughContent(payload).segments;
  return { kind: 'build', segments };
};

function isBuildOutput(payload: string, { actions }: ToolCallInfo): boolean {
  const ends =
    payload.length <= 2 * BANNER_SAMPLE_CHARS
      ? payload
      : `${payload.slice(0, BANNER_SAMPLE_CHARS)}\n${payload.slice(-BANNER_SAMPLE_CHARS)}`;
  const tools = identifyTools(ends, []);
  const isRecognized =
    tools.length > 0 || sampleLines(payload).filter((line) => FINDING.test(line)).length >= MIN_FINDING_COUNT;
  const isLog = () =>
    !tools.some((tool) => tool.isCiSystem || tool.printsPlan) && !MAVEN_LINE.test(ends) && looksLikeLog(payload);
  // A build command can print other content: `prettier` prints source, and `npm start` a server log.
  if (actions.includes('build')) return isRecognized || !(isSourceOrDocument(payload) || isLog());
  // A document may quote a run, and a service may log one.
  return isRecognized && !hasSourceHeader(payload) && !hasDocumentHeader(payload) && !isLog();
}
