import { getErrorMessage } from '../../core/errors.ts';
import type { AgentSetup } from '../../core/optimize/types.ts';
import { ConfigTransaction } from '../agents/config-edits/transaction.ts';
import type { Installation } from '../agents/headroom-installation.ts';
import { readJournal } from '../agents/journal.ts';
import { createProfileContext } from '../agents/profile-context.ts';
import { getAgentProfile } from '../agents/profiles/index.ts';

/** Reads what the configuration of `agent` allows. If it cannot be read, the setup allows no change to it. */
export function readAgentSetup(installation: Installation, agent: string): AgentSetup {
  const profile = getAgentProfile(agent);
  const { optimizer, plugin } = profile;
  try {
    const { context } = createProfileContext(installation, profile, new ConfigTransaction());
    const wrapMode = readJournal(installation.paths, agent)?.wish.wrap;
    return {
      // Without a persistent wrap, a launch chooses the plugin wherever the proxy has a drawback.
      bypassesProxy: wrapMode ? wrapMode === 'plugin' : plugin?.findProxyDrawback(context) !== undefined,
      canSetLongCacheTtl: Boolean(optimizer?.getLongCacheTtlEdits?.(context).length),
      configuredItems: optimizer?.listItems(context) ?? [],
      selectHidingMethod: (item, features) => optimizer?.selectHidingMethod(context, item, features),
    };
  } catch (error) {
    const problem = getErrorMessage(error);
    return {
      problem,
      bypassesProxy: false,
      canSetLongCacheTtl: false,
      configuredItems: [],
      selectHidingMethod: () => undefined,
    };
  }
}
