import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { printResult } from '../output.ts';

interface SkillFlags {
  project?: boolean;
  json?: boolean;
}

export function registerSkillCommand(program: Command): void {
  const skill = program.command('skill').description('the portable skill, for agents with no Headroom and no proxy');
  skill
    .command('export')
    .description('write the skill into a directory')
    .argument('<directory>')
    .option('--json', 'print JSON')
    .action((directory: string, flags: SkillFlags) => writeSkill(resolve(directory), '', flags));
  skill
    .command('install')
    .description('write the skill where an agent looks for skills')
    .argument('<agent>', 'claude, codex, gemini, opencode or copilot')
    .option('--project', 'install for the project in the working directory, not for the user')
    .option('--json', 'print JSON')
    .action(async (agent: string, flags: SkillFlags) => {
      const { resolveSkillDirectory } = await import('../../skill/install-paths.ts');
      const directory = resolveSkillDirectory(agent, Boolean(flags.project));
      await writeSkill(directory, flags.project ? relative('.', directory) : directory, flags);
    });
}

async function writeSkill(directory: string, referencePath: string, flags: SkillFlags): Promise<void> {
  const { exportSkill } = await import('../../skill/export.ts');
  const files = await exportSkill(directory, referencePath);
  printResult(
    flags,
    { folder: directory, files },
    () => `Wrote the skill to ${directory}. To remove it, delete its ${files.length} files.`,
  );
}
