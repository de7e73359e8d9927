import type { LineNumbering } from '../text/numbered-lines.ts';
import { findPrintedFiles, parseSearchOperands } from './printed-files.ts';
import {
  IGNORED_PROGRAM,
  PROGRAM_ACTIONS,
  REMOTE_LAUNCHER,
  SHELL_PROGRAM,
  WRAPPER_PROGRAM,
} from './program-patterns.ts';
import { parseShellCommand, type ShellPipeline, type ShellStage } from './shell-parser.ts';
import type { ToolAction, ToolCallInfo } from './types.ts';

interface CommandStep {
  action: ToolAction;
  program: string;
  files: string[];
  numbering?: LineNumbering;
  pattern?: string;
  hasExplicitLimit: boolean;
}

const LIMITS_OUTPUT = /^(head|tail)\b|^sed\b.*\d,\+?\d+p|^awk\b.*\bNR\b| --tail[= ]\d/;
const NUMBERING_PATTERNS: [LineNumbering, RegExp][] = [
  ['nl', /^(nl\b|cat -\w*n|awk\b.*\bNR\b.*\\t)/],
  ['grep', /^(ag|ack)\b|^([ef]?grep|rg|git grep)\b.* (-[a-zA-Z]*n[a-zA-Z]*\d*|--line-number)( |$)/],
];

/** Options whose value may contain spaces without being a command. */
const TEXT_VALUE_OPTION = /^(-[oe]|--env|--label)$/;
const GIT_OPTION_WITH_VALUE = /^(-[Cc]|--git-dir|--work-tree|--namespace)$/;
const MAX_LAUNCHER_WORDS = 40;

/** Classifies the output of the shell command line `command`. */
export function classifyShellCommand(tool: string, command: string): ToolCallInfo {
  const steps = parseCommandSteps(command);
  return {
    tool,
    command,
    actions: steps.length > 0 ? [...new Set(steps.map((step) => step.action))] : ['run'],
    programs: steps.map((step) => step.program),
    files: steps.flatMap((step) => step.files),
    provenance: steps.some((step) => step.action === 'fetch') || /https?:\/\//.test(command) ? 'lookup' : undefined,
    numbering: steps.find((step) => step.numbering)?.numbering,
    pattern: steps.flatMap((step) => step.pattern ?? []).join('|') || undefined,
    hasExplicitLimit: steps.length > 0 && steps.every((step) => step.hasExplicitLimit),
  };
}

function parseCommandSteps(command: string): CommandStep[] {
  return parseShellCommand(command).flatMap((pipeline) => {
    const stages = pipeline.map(stripWrappers).map(extractNestedCommand);
    const [program = '', flag = '', script] = stages[0] ?? [];
    if (SHELL_PROGRAM.test(program) && /^-\w*c$/.test(flag) && script) return parseCommandSteps(script);
    if (stages.length === 1 && IGNORED_PROGRAM.test(stages.flat().join(' '))) return [];
    return classifyPipeline(stages, pipeline);
  });
}

function classifyPipeline(stages: ShellPipeline, rawStages: ShellPipeline): CommandStep {
  // In `find … | xargs grep …`, the program that xargs runs determines the output.
  const xargsIndex = rawStages.findLastIndex(([program]) => program === 'xargs');
  const [producer = [], ...filters] = stages.slice(Math.max(0, xargsIndex));
  const execIndex = producer.indexOf('-exec');
  const words = execIndex === -1 ? producer : producer.slice(execIndex + 1);
  const line = words.join(' ');
  const defaultAction = PROGRAM_ACTIONS.find(([, pattern]) => pattern.test(line))?.[0] ?? 'run';
  const files = findPrintedFiles(defaultAction, words, filters);
  const action = files ? 'read' : defaultAction;
  return {
    action,
    program: words.slice(0, /^[a-z][\w:-]*$/.test(words[1] ?? '') ? 2 : 1).join(' '),
    files: files ?? [],
    numbering: NUMBERING_PATTERNS.find(([, pattern]) => stages.some((stage) => pattern.test(stage.join(' '))))?.[0],
    pattern: action === 'search' ? parseSearchOperands(words).pattern : undefined,
    hasExplicitLimit: [words, ...filters].some((stage) => LIMITS_OUTPUT.test(stage.join(' '))),
  };
}

function stripWrappers(stage: ShellStage): ShellStage {
  const [path = '', ...rest] = stage;
  const words = [path.includes('=') ? path : path.replace(/^.*[/\\]|\.(exe|cmd)$/g, ''), ...rest];
  if (words[0] === 'git' && words[1]?.startsWith('-') && words.length > 2) {
    return stripWrappers(['git', ...words.slice(GIT_OPTION_WITH_VALUE.test(words[1]) ? 3 : 2)]);
  }
  const wrapper = WRAPPER_PROGRAM.exec(words.map((word) => word.replaceAll(' ', '_')).join(' '));
  return wrapper ? stripWrappers(words.slice(wrapper[0].split(' ').length)) : words;
}

/**
 * Returns the command that `stage` runs in a container, on another host or in another shell, or else `stage`. Launchers
 * have too many options to parse, so the command is assumed to start at the first known program.
 */
function extractNestedCommand(stage: ShellStage): ShellStage {
  const launcher = REMOTE_LAUNCHER.exec(stage.join(' '))?.[0];
  if (!launcher) return stage;
  for (let index = launcher.split(' ').length; index < Math.min(stage.length, MAX_LAUNCHER_WORDS); index++) {
    const [word = '', ...rest] = stage.slice(index);
    if (TEXT_VALUE_OPTION.test(stage[index - 1] ?? '')) continue;
    if (/\s/.test(word)) return ['sh', '-c', [word, ...rest].join(' ')];
    const program = word.replace(/^\/.*bin\//, '');
    const line = [program, ...rest].join(' ');
    if (SHELL_PROGRAM.test(program) || PROGRAM_ACTIONS.some(([, pattern]) => pattern.test(line)))
      return [program, ...rest];
  }
  return stage;
}
