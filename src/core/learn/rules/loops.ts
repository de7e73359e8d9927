import type { ToolAction } from '../../tool-call/types.ts';
import { formatAdvice } from '../advice.ts';
import { getProjectFiles, normalizeCommand } from '../normalize-tool-call.ts';
import { mayModifyFiles, type ToolCallStep } from '../steps.ts';
import type { LessonRule, RuleMatch } from './types.ts';

/** Repeating these actions, such as `git status`, is normal and not a loop. */
const INSPECTION_ACTIONS: ToolAction[] = ['search', 'list', 'diff'];
const MIN_REPEAT_COUNT = 3;
/** Repeats that are more steps apart than this do not count as a loop. */
const MAX_STEP_DISTANCE = 10;

/** Returns the file that `step` reads or the command that it runs, ignoring ranges and output filters. */
function getStepSubject(step: ToolCallStep, directory: string): string | undefined {
  const { command, files, actions } = step;
  if (actions.includes('read')) return files.length === 1 ? getProjectFiles(step, directory)[0] : undefined;
  return command && !actions.some((action) => INSPECTION_ACTIONS.includes(action))
    ? normalizeCommand(command, directory)
    : undefined;
}

/** Finds repetitions of one command or read with no file modification in between. */
export const findRepeatedCalls: LessonRule = ({ steps, directory }) => {
  const runs: { subject: string; steps: ToolCallStep[]; lastIndex: number }[] = [];
  const openRuns = new Map<string, (typeof runs)[number]>();
  for (const [index, step] of steps.entries()) {
    if (mayModifyFiles(step)) openRuns.clear();
    const subject = getStepSubject(step, directory);
    if (!subject) continue;
    let run = openRuns.get(subject);
    if (!run || index - run.lastIndex > MAX_STEP_DISTANCE) {
      run = { subject, steps: [], lastIndex: index };
      openRuns.set(subject, run);
      runs.push(run);
    }
    run.steps.push(step);
    run.lastIndex = index;
  }
  return runs.flatMap((run) =>
    run.steps.length >= MIN_REPEAT_COUNT ? classifyRepeatedCalls(run.subject, run.steps) : [],
  );
};

const createLoopMatch = (sentence: string | undefined, wastedSteps: ToolCallStep[]): RuleMatch | [] =>
  wastedSteps.length > 0
    ? { topic: 'loop', advice: sentence, wastedSteps, threshold: { minOccurrences: MIN_REPEAT_COUNT - 1 } }
    : [];

function classifyRepeatedCalls(subject: string, steps: ToolCallStep[]): RuleMatch | [] {
  // A failure with a known cause has a rule of its own.
  if (steps.some(({ failure }) => failure && failure !== 'other')) return [];
  const unchanged = steps.filter((step, index) => step.outputHash === steps[index - 1]?.outputHash);
  if (steps[0]?.actions.includes('read')) {
    return createLoopMatch(
      formatAdvice`${subject} gets read again while unchanged. Work from the first read.`,
      unchanged,
    );
  }
  if (steps[0]?.actions.includes('build') && new Set(steps.map(({ command }) => command)).size > 1) {
    const sentence = formatAdvice`To see other parts of the output of ${subject}, send it to a file once and search that. Do not run it again.`;
    return createLoopMatch(sentence, steps.slice(1));
  }
  const sentence = formatAdvice`${subject} keeps giving the same answer. Change something or wait before you run it again.`;
  return createLoopMatch(sentence, unchanged);
}
