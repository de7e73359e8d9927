// The settings with which OpenCode sends a smaller prompt. Its transcripts do not record what a request declared.
import { globSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ConfiguredItem, PromptItem } from '../../../core/optimize/types.ts';
import { estimateTokens } from '../../../core/tokens/estimate.ts';
import { isRecord } from '../../../core/util/json.ts';
import type { ConfigEdit } from '../config-edits/types.ts';
import type { AgentOptimizer, ProfileContext } from '../types.ts';
import { listEnabledServers, listToolItems } from './shared/prompt-items.ts';

/** The optional tools of the tested version, with their tokens. */
const OPTIONAL_TOOL_TOKENS = { task: 830, todowrite: 620, webfetch: 300 };
const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---/;

/** OpenCode lists each skill's name, description and location. */
function listSkills({ configDirectory, userHome }: ProfileContext): ConfiguredItem[] {
  const directories = [configDirectory, join(userHome, '.claude'), join(userHome, '.agents')];
  const files = directories.flatMap((cwd) =>
    globSync('{skill,skills}/*/SKILL.md', { cwd }).map((file) => join(cwd, file)),
  );
  const skills = files.flatMap((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    const frontMatter = FRONT_MATTER.exec(readFileSync(file, 'utf8'))?.[0];
    const name = basename(dirname(file));
    if (!frontMatter?.includes(name)) return [];
    return { kind: 'skill' as const, name, tokens: estimateTokens(frontMatter + file), addedAt: stats.birthtimeMs };
  });
  return [...new Map(skills.map((skill) => [skill.name, skill])).values()];
}

export function createOpencodeOptimizer(findConfigPath: (context: ProfileContext) => string): AgentOptimizer {
  /**
   * Finds where a rule for `key` takes effect. The last matching rule wins and a new key is inserted first, so where the
   * user has a catch-all, the rule goes to the default agent, whose rules follow the global ones.
   */
  function findRulePath(context: ProfileContext, ...key: string[]): string[] | undefined {
    const readRules = (path: string[]): unknown => context.readConfig(findConfigPath(context), ...path);
    const hasCatchAll = (path: string[]): boolean =>
      key.some((_, depth) => {
        const rules = readRules([...path, ...key.slice(0, depth)]) ?? {};
        return !isRecord(rules) || '*' in rules;
      });
    const [globalPath, agentPath] = [['permission'], ['agent', 'build', 'permission']];
    if (hasCatchAll(agentPath) || [globalPath, agentPath].some((path) => readRules([...path, ...key])))
      return undefined;
    return [...(hasCatchAll(globalPath) ? agentPath : globalPath), ...key];
  }

  function findEdit(context: ProfileContext, { kind, name }: PromptItem): ConfigEdit[] {
    const file = findConfigPath(context);
    if (kind === 'server')
      return context.readConfig(file, 'mcp', name) ? [{ file, path: ['mcp', name, 'enabled'], value: false }] : [];
    const path = kind === 'skill' ? findRulePath(context, 'skill', name) : findRulePath(context, name);
    return path ? [{ file, path, value: 'deny' }] : [];
  }

  return {
    listItems: (context) => [
      ...listToolItems(OPTIONAL_TOOL_TOKENS),
      ...listEnabledServers(context.readConfig(findConfigPath(context), 'mcp')),
      ...listSkills(context),
    ],
    selectHidingMethod: (context, item) => (findEdit(context, item).length > 0 ? 'disable' : undefined),
    getHidingEdits: (context, items) => items.flatMap((item) => findEdit(context, item)),
  };
}
