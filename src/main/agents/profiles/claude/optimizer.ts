// The settings with which Claude Code sends a smaller prompt, or caches it for longer.
import { rmSync } from 'node:fs';
import type { HiddenItem, PromptItem } from '../../../../core/optimize/types.ts';
import { isVersionAtLeast } from '../../../../core/util/version.ts';
import type { ConfigEdit } from '../../config-edits/types.ts';
import type { AgentOptimizer, ProfileContext } from '../../types.ts';
import { buildKeyEdits } from '../shared/edits.ts';
import { findFileOverrides } from '../shared/overrides.ts';
import { listToolItems } from '../shared/prompt-items.ts';
import { buildPluginDirectoryEdits, findPluginBlocker, PLUGIN_DIRECTORIES_VARIABLE, writePlugin } from './plugin.ts';
import { createUserVariableResolver, getManagedSettingsPaths, getUserSettingsPath } from './settings.ts';

/** Every task needs these, or Claude Code itself does, to plan, ask, or load other tools. */
const ESSENTIAL_TOOL =
  /^(Bash|PowerShell|Read|Edit|Write|Glob|Grep|Skill|ToolSearch|AskUserQuestion|(Enter|Exit)PlanMode|Task(Output|Stop)|StructuredOutput)$/;

/** The optional tools that `MEASURED_VERSION` declares in full by default, with their tokens. */
const DEFAULT_TOOL_TOKENS = { Workflow: 1330, Agent: 1170, ScheduleWakeup: 1070, ReportFindings: 550, ListAgents: 440 };
/** Also the oldest version that is known to load the deferral plugin. */
const MEASURED_VERSION = '2.1.358';

const getToolName = ({ kind, name }: PromptItem): string => (kind === 'server' ? `mcp__${name}` : name);

const listToolNames = (items: readonly HiddenItem[], method: HiddenItem['method']): string[] =>
  items.filter((item) => item.kind !== 'skill' && item.method === method).map(getToolName);

/** A name `mcp__SERVER` stands for all tools of that server, as it does in a permission rule. */
const createDeferralModule = (toolNames: readonly string[]): string => `const NAMES = ${JSON.stringify(toolNames)};

export function register(on) {
  on('tool.describe', async ($, event, next) => {
    const description = await next(event);
    const isUnused = NAMES.some((name) => event.tool === name || event.tool.startsWith(name + '__'));
    return isUnused ? { ...description, isDeferred: true } : description;
  });
}
`;

function canLoadPlugin(context: ProfileContext): boolean {
  // A value in the settings would replace the one that the user's shell exports.
  const isSetInShell =
    context.hasVariable(PLUGIN_DIRECTORIES_VARIABLE) &&
    context.readConfig(getUserSettingsPath(context), 'env', PLUGIN_DIRECTORIES_VARIABLE) === undefined;
  return !isSetInShell && findPluginBlocker(context) === undefined;
}

export const claudeOptimizer: AgentOptimizer = {
  listItems: () => listToolItems(DEFAULT_TOOL_TOKENS).map((item) => ({ ...item, minVersion: MEASURED_VERSION })),

  selectHidingMethod(context, { kind, name }, { hasToolSearch, version }) {
    if (kind === 'skill') {
      // `skillOverrides` does not apply to the skills of plugins, whose names have a prefix.
      const isOverridable =
        !name.includes(':') && !context.readConfig(getUserSettingsPath(context), 'skillOverrides', name);
      return isOverridable ? 'defer' : undefined;
    }
    if (kind === 'tool' && ESSENTIAL_TOOL.test(name)) return undefined;
    return hasToolSearch && isVersionAtLeast(version, MEASURED_VERSION) && canLoadPlugin(context) ? 'defer' : 'disable';
  },

  getHidingEdits(context, items, wrapMode): ConfigEdit[] {
    const file = getUserSettingsPath(context);
    const skills = items.filter(({ kind }) => kind === 'skill');
    const wrapDirectories = wrapMode === 'plugin' ? [context.pluginDirectory] : [];
    return [
      ...(listToolNames(items, 'defer').length > 0
        ? buildPluginDirectoryEdits(context, ...wrapDirectories, context.deferralPluginDirectory)
        : []),
      ...listToolNames(items, 'disable').map((value) => ({ file, path: ['permissions', 'deny'], value, append: true })),
      ...buildKeyEdits(file, ['skillOverrides'], Object.fromEntries(skills.map(({ name }) => [name, 'name-only']))),
    ];
  },

  installFiles(paths, items) {
    const toolNames = listToolNames(items, 'defer');
    if (toolNames.length === 0) return rmSync(paths.deferralPlugin, { recursive: true, force: true });
    const manifest = { name: 'headroom-deferral', description: 'Loads rarely used tools on demand.' };
    writePlugin(paths.deferralPlugin, manifest, createDeferralModule(toolNames));
  },

  getLongCacheTtlEdits(context) {
    const isOverridden =
      ['CLAUDE_CODE_PROMPT_CACHE_TTL', 'FORCE_PROMPT_CACHING_5M'].some(createUserVariableResolver(context)) ||
      findFileOverrides(context, getManagedSettingsPaths(context), ['promptCacheTtl']).length > 0;
    return isOverridden ? [] : buildKeyEdits(getUserSettingsPath(context), [], { promptCacheTtl: '1h' });
  },
};
