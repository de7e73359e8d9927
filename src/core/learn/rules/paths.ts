import { formatAdvice } from '../advice.ts';
import { getProjectFiles } from '../normalize-tool-call.ts';
import { getFollowingSteps } from '../steps.ts';
import type { LessonRule, RuleMatch } from './types.ts';

/** File names that occur in many directories, so a matching name does not identify the same file. */
const COMMON_NAME = /^(index|main|mod|types|utils?|__init__|readme|package)\./i;

const getFileName = (path: string): string => path.split(/[/\\]/).at(-1) ?? '';

/** Finds accesses to a nonexistent path, with the correct path if a following step read it. */
export const findWrongPaths: LessonRule = ({ steps, directory }) =>
  steps.flatMap((step, index): RuleMatch | [] => {
    const [wrongPath] = step.failure === 'no-path' && step.files.length === 1 ? getProjectFiles(step, directory) : [];
    if (!wrongPath) return [];
    const correctPath = getFollowingSteps(steps, index)
      .flatMap((later) => (later.succeeded && later.actions.includes('read') ? getProjectFiles(later, directory) : []))
      .find(
        (file) =>
          getFileName(file) === getFileName(wrongPath) && !file.includes(' ') && !COMMON_NAME.test(getFileName(file)),
      );
    return {
      topic: 'path',
      advice: correctPath
        ? formatAdvice`There is no ${wrongPath}. The file is ${correctPath}.`
        : formatAdvice`There is no ${wrongPath}.`,
      wastedSteps: [step],
      threshold: { minOccurrences: correctPath ? 1 : 3 },
      isRefutedBy(later, sessionDirectory) {
        const referencesFile = (file?: string): boolean =>
          getProjectFiles(later, sessionDirectory).some((other) => other === file);
        return later.succeeded ? referencesFile(wrongPath) : later.failure === 'no-path' && referencesFile(correctPath);
      },
    };
  });
