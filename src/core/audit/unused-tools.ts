import { estimateTokens } from '../tokens/estimate.ts';
import type { ToolDeclaration } from '../wire/types.ts';
import { addCosts, CostAccumulator, compareCostsDescending, roundCost, ZERO_COST } from './costs.ts';
import type { AuditReport, TokenCost } from './types.ts';

/** Tracks the cost of each agent's tool declarations, and which of the tools it calls. */
export class UnusedToolTracker {
  readonly #costsByAgent = new Map<string, CostAccumulator>();
  readonly #calledTools = new Set<string>();
  readonly #declarationTokens = new WeakMap<ToolDeclaration, number>();

  recordCall(agent: string, name: string): void {
    this.#calledTools.add(`${agent} ${name}`);
  }

  /** `tokenCost` is the cost of one token of the prompt prefix, which contains the declarations. */
  recordDeclarations(agent: string, tools: readonly ToolDeclaration[], tokenCost: TokenCost): void {
    if (tools.length === 0) return;
    const costs = this.#costsByAgent.get(agent) ?? new CostAccumulator();
    this.#costsByAgent.set(agent, costs);
    for (const tool of tools.filter(({ declaration }) => !declaration.defer_loading)) {
      const tokenCount = this.#declarationTokens.get(tool) ?? estimateTokens(JSON.stringify(tool.declaration));
      this.#declarationTokens.set(tool, tokenCount);
      costs.add(tool.name, tokenCost, tokenCount);
    }
  }

  get unusedTools(): AuditReport['unusedTools'] {
    if (this.#costsByAgent.size === 0) return null;
    const tools = [...this.#costsByAgent]
      .flatMap(([agent, costs]) => costs.sortedCosts.map((cost) => ({ agent, ...cost })))
      .filter(({ agent, name }) => !this.#calledTools.has(`${agent} ${name}`))
      .sort(compareCostsDescending);
    return { ...roundCost(tools.reduce<TokenCost>((sum, cost) => addCosts(sum, cost), ZERO_COST)), tools };
  }
}
