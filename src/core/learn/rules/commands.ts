import { formatAdvice } from '../advice.ts';
import { type CommandDiff, diffCommands, formatCommandVariant } from '../command-diff.ts';
import type { FailureKind } from '../failures.ts';
import { normalizeCommand } from '../normalize-tool-call.ts';
import { extractProgramNames, getFollowingSteps, mayModifyFiles, type ToolCallStep } from '../steps.ts';
import type { LessonRule, RuleMatch } from './types.ts';

/** A command with more words removed than this counts as a different command. */
const MAX_REMOVED_WORDS = 2;

/** The same program is started differently: through a runner, from another directory, or with a variable. */
const isLauncherChange = ({ prefix, added, suffix, isSameProgram }: CommandDiff): boolean =>
  isSameProgram && (prefix.length === 0 || prefix[0] === 'cd') && added.length > 0 && suffix.length > 0;

/** Only the program's name differs: `python3` for `python`. */
const isProgramRename = ({ prefix, removed, suffix }: CommandDiff): boolean =>
  prefix.length === 0 && removed.length === 1 && suffix.length > 0;

/** `test:unit` replaces `test`, or a flag is added that locates the same script. */
const isScriptNameChange = ({ removed, added, suffix }: CommandDiff): boolean =>
  removed.length === 0 ? suffix.length > 0 : removed.some((old) => added.some((word) => word.includes(old)));

/** One option or subcommand is removed or replaced. */
const isOptionChange = ({ prefix, removed, added }: CommandDiff): boolean =>
  prefix.length > 0 && removed.length === 1 && added.length <= 2;

/** For each failure that the command's form can cause: its description, and a test for changes that fix it. */
const FIX_PATTERNS: Partial<Record<FailureKind, [cause: string, isFix: (diff: CommandDiff) => boolean]>> = {
  'no-program': ['is not on the PATH', (diff) => isLauncherChange(diff) || isProgramRename(diff)],
  'no-module': ['misses a module', isLauncherChange],
  'no-path': ['does not find its files', isLauncherChange],
  denied: ['is denied access', isLauncherChange],
  other: ['fails', isLauncherChange],
  'no-script': ['does not exist', isScriptNameChange],
  usage: ['is refused', isOptionChange],
};

const isCommandRun = ({ command, actions }: ToolCallStep): boolean =>
  command !== undefined && actions.every((action) => action === 'run' || action === 'build');

interface CommandFix {
  failed: ToolCallStep;
  correction: ToolCallStep;
  diff: CommandDiff;
  cause: string;
}

/** Finds the first of the `later` steps that fixes `failed`. Stops at a step that may have modified files. */
function findCommandFix(
  failed: ToolCallStep,
  later: readonly ToolCallStep[],
  directory: string,
): CommandFix | undefined {
  const fixPattern = failed.failure && FIX_PATTERNS[failed.failure];
  if (!fixPattern || !isCommandRun(failed)) return undefined;
  const [cause, isFix] = fixPattern;
  for (const step of later) {
    const diff = isCommandRun(step) && step.succeeded ? diffCommands(failed, step, directory) : undefined;
    if (diff?.removed.length === 0 && diff.added.length === 0) return undefined;
    if (diff && diff.removed.length <= MAX_REMOVED_WORDS && isFix(diff))
      return { failed, correction: step, diff, cause };
    if (mayModifyFiles(step)) return undefined;
  }
  return undefined;
}

/** Finds commands that failed because of their form, with the variant that then succeeded. */
export const findCorrectedCommands: LessonRule = ({ steps, directory }) => {
  const fixes = steps.flatMap((step, index) => findCommandFix(step, getFollowingSteps(steps, index), directory) ?? []);
  const fixedSteps = new Set(fixes.map(({ failed }) => failed));
  return [
    ...[...Map.groupBy(fixes, ({ correction }) => correction).values()].map((attempts) =>
      createCorrectionMatch(attempts, directory),
    ),
    ...steps.flatMap((step) =>
      step.missingProgram && !fixedSteps.has(step) ? createMissingProgramMatch(step, step.missingProgram) : [],
    ),
  ];
};

/**
 * Creates one match for `attempts` that the same command fixed. It describes the first attempt, which the next session
 * would repeat.
 */
function createCorrectionMatch(attempts: readonly CommandFix[], directory: string): RuleMatch {
  const { failed, diff, cause } = attempts[0] as CommandFix;
  const sentence = formatAdvice`Use ${formatCommandVariant(diff, diff.added)}, not ${formatCommandVariant(diff, diff.removed)}`;
  const failedCommand = normalizeCommand(failed.command ?? '', directory);
  return {
    topic: 'command',
    advice: sentence && `${sentence}, which ${cause}.`,
    wastedSteps: attempts.map((attempt) => attempt.failed),
    // A failure without a known cause may be transient.
    threshold: failed.failure === 'other' ? { minOccurrences: 2, minSessions: 2 } : { minOccurrences: 1 },
    isRefutedBy: ({ succeeded, command = '' }, sessionDirectory) =>
      succeeded && normalizeCommand(command, sessionDirectory) === failedCommand,
  };
}

const createMissingProgramMatch = (step: ToolCallStep, program: string): RuleMatch => ({
  topic: 'command',
  advice: formatAdvice`${program} is not installed here.`,
  wastedSteps: [step],
  threshold: { minOccurrences: 2 },
  isRefutedBy: ({ succeeded, command = '' }) => succeeded && extractProgramNames(command).includes(program),
});
