import { setTimeout as sleep } from 'node:timers/promises';
import { HeadroomError } from '../../../core/errors.ts';
import type { Budget } from '../../../core/ledger/reports/savings.ts';
import type { TenantContext } from '../../service/context.ts';

/** Other replicas also spend, so the cached amount expires quickly. */
const SPENDING_CACHE_TTL_MS = 1000;
/** After this time, a request is checked against the last known amount instead of waiting for the ledger. */
const LEDGER_READ_TIMEOUT_MS = 1000;

/** Enforces one tenant's budget. */
export class BudgetGuard {
  readonly #tenantContext: TenantContext;
  #budget: Budget | null = null;
  #spentUsd = 0;
  #lastRefreshTime = -Infinity;
  #pendingRefresh?: Promise<unknown>;

  constructor(tenantContext: TenantContext) {
    this.#tenantContext = tenantContext;
    tenantContext.events.on('changed', ({ type }) => type === 'ledger' && this.#refreshSpending());
  }

  set budget(budget: Budget | null) {
    if (budget?.per !== this.#budget?.per) this.#lastRefreshTime = -Infinity;
    this.#budget = budget;
  }

  async check(): Promise<void> {
    if (performance.now() - this.#lastRefreshTime > SPENDING_CACHE_TTL_MS) this.#refreshSpending();
    if (!this.#budget) return;
    await this.#pendingRefresh;
    const budget = this.#getExceededBudget();
    if (!budget) return;
    const { tenant } = this.#tenantContext.paths;
    throw new HeadroomError(
      'over_budget',
      `${tenant} has spent $${this.#spentUsd.toFixed(2)} of a budget of $${budget.usd.toFixed(2)} a ${budget.per}. ` +
        `Wait for the next ${budget.per}, or ask the administrator of this Headroom gateway to raise it.`,
    );
  }

  #getExceededBudget(): Budget | undefined {
    return this.#budget && this.#spentUsd >= this.#budget.usd ? this.#budget : undefined;
  }

  #refreshSpending(): void {
    if (!this.#budget) return;
    const { ledger, events, healthIssues } = this.#tenantContext;
    this.#lastRefreshTime = performance.now();
    const refreshPromise = ledger.callWorker('spent', this.#budget.per).then(
      (spentUsd) => {
        this.#spentUsd = spentUsd;
        if (this.#getExceededBudget()) events.emit('budgetExceeded');
      },
      (error) => healthIssues.report('budget-stale', error),
    );
    this.#pendingRefresh = Promise.race([refreshPromise, sleep(LEDGER_READ_TIMEOUT_MS, undefined, { ref: false })]);
  }
}
