import type { TranscriptDiscovery } from '../transcripts/discovery.ts';
import { type ScanProgressCallback, TranscriptScanner } from '../transcripts/index.ts';
import { sumBy } from '../util/collections.ts';
import { findCorrectedCommands } from './rules/commands.ts';
import { findNetworkFailures, findOversizedReads, findRecurringErrors, findTimeouts } from './rules/errors.ts';
import { findRepeatedCalls } from './rules/loops.ts';
import { findWrongPaths } from './rules/paths.ts';
import type { LessonTopic, RuleMatch } from './rules/types.ts';
import { collectSessionActivity, type SessionActivity } from './steps.ts';

const RULES = [
  findCorrectedCommands,
  findWrongPaths,
  findOversizedReads,
  findTimeouts,
  findNetworkFailures,
  findRecurringErrors,
  findRepeatedCalls,
];
/** Advice is included in every later request, so its size is limited. */
const MAX_LESSON_COUNT = 12;
const MIN_FAILURE_RATIO = 0.15;

export interface Lesson {
  topic: LessonTopic;
  advice: string;
  /**
   * Number of calls that the advice would have avoided. `sessions`, `lastAt` and `tokens` describe those calls and
   * their results.
   */
  calls: number;
  sessions: number;
  lastAt: number;
  tokens: number;
}

type SessionRuleMatch = RuleMatch & { activity: SessionActivity };

export async function readSessionActivities(discovery: TranscriptDiscovery, onProgress?: ScanProgressCallback) {
  const scanner = new TranscriptScanner(discovery, onProgress);
  const activities: SessionActivity[] = [];
  await scanner.forEachSession(async (session) => void activities.push(await collectSessionActivity(session)));
  // A database contains sessions of any age, so filtering by file time is not enough.
  const isRecent = ({ steps }: SessionActivity): boolean => (steps.at(-1)?.at ?? 0) >= discovery.since;
  return { activities: activities.filter(isRecent), skipped: scanner.skipped };
}

/** Derives lessons from one project's `sessions`, most wasted tokens first. It calls no model. */
export function deriveLessons(sessions: readonly SessionActivity[]): Lesson[] {
  const allMatches = sessions.flatMap((activity) =>
    RULES.flatMap((rule) => rule(activity)).map((match) => ({ ...match, activity })),
  );
  const lessons = [...Map.groupBy(allMatches, ({ advice }) => advice).values()].flatMap(
    (matches) => buildLesson(matches, sessions) ?? [],
  );
  return lessons.sort((a, b) => b.tokens - a.tokens).slice(0, MAX_LESSON_COUNT);
}

/** Returns `undefined` if `matches` are below the evidence threshold, or if a later step refutes the advice. */
function buildLesson(matches: readonly SessionRuleMatch[], sessions: readonly SessionActivity[]): Lesson | undefined {
  const { topic, advice, threshold, isRefutedBy } = matches.at(-1) as SessionRuleMatch;
  const wastedSteps = matches.flatMap((match) => match.wastedSteps);
  const bySession = [...Map.groupBy(matches, ({ activity }) => activity).values()];
  const occurrenceCount = sumBy(bySession, countAffectedTurns);
  if (!advice || occurrenceCount < threshold.minOccurrences || bySession.length < (threshold.minSessions ?? 1))
    return undefined;
  if (
    threshold.isInPopulation &&
    occurrenceCount < MIN_FAILURE_RATIO * sessions.flatMap(({ steps }) => steps).filter(threshold.isInPopulation).length
  )
    return undefined;

  const lastAt = wastedSteps.reduce((latest, { at }) => Math.max(latest, at), 0);
  const containsRefutation = ({ steps, directory }: SessionActivity) =>
    steps.some((step) => step.at >= lastAt && isRefutedBy?.(step, directory));
  if (sessions.some(containsRefutation)) return undefined;
  const tokens = sumBy(wastedSteps, (step) => step.tokens);
  return { topic, advice, calls: wastedSteps.length, sessions: bySession.length, lastAt, tokens };
}

const countAffectedTurns = (matches: readonly RuleMatch[]): number =>
  new Set(matches.flatMap(({ wastedSteps }) => wastedSteps.map(({ turn }) => turn))).size;
