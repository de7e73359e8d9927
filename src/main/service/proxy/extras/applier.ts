import { isEmptyExtrasConfig } from '../../../../core/extras/config.ts';
import { estimateDeferralSavings } from '../../../../core/extras/tool-deferral.ts';
import type { AppliedExtras, ExtrasConfig } from '../../../../core/extras/types.ts';
import { TOKEN_COUNT_PATH } from '../../../../core/ledger/record/exchange-summary.ts';
import { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import { estimateTokens } from '../../../../core/tokens/estimate.ts';
import { insertItems } from '../../../../core/wire/body/edit.ts';
import { toMessageItems } from '../../../../core/wire/content.ts';
import type { EffortState, ToolDeferral, ToolDeferralFormat } from '../../../../core/wire/types.ts';
import type { TenantContext } from '../../context.ts';
import {
  createConfigFromSettings,
  findEffortFormat,
  findInstructionFormat,
  resolveExtrasConfig,
} from './conversation-config.ts';
import { EffortRouter, type EffortRoutingResult } from './effort-router.ts';
import { computeResponseKey } from './prefix-hash.ts';
import { ToolSearchHistory } from './tool-search-history.ts';
import type { ExtrasRequest, ExtrasResult } from './types.ts';

/** The state that a chained request cannot derive from its own items. Stored as JSON: do not rename properties. */
interface ChainedExtrasState {
  plan: ExtrasConfig;
  course?: EffortState;
}

/** Applies each conversation's `ExtrasConfig` to its requests. */
export class ExtrasApplier {
  readonly #tenantContext: TenantContext;
  readonly #configs: FeatureStateStore<ExtrasConfig>;
  readonly #chainedStates: FeatureStateStore<ChainedExtrasState>;
  readonly #effortRouter: EffortRouter;
  readonly #searchHistory: ToolSearchHistory;
  /** A client can send its next request before a remote store has saved the state of the previous response. */
  #pendingWrites = Promise.resolve();

  constructor(tenantContext: TenantContext, configs: FeatureStateStore<ExtrasConfig>) {
    this.#tenantContext = tenantContext;
    this.#configs = configs;
    this.#chainedStates = new FeatureStateStore(tenantContext.store, 'continued');
    this.#effortRouter = new EffortRouter(tenantContext.store);
    this.#searchHistory = new ToolSearchHistory(tenantContext.store);
  }

  async apply(request: ExtrasRequest): Promise<ExtrasResult | undefined> {
    const { body, wire, exchange, conversation, isPartial } = request;
    const isTokenCount = TOKEN_COUNT_PATH.test(exchange.path);
    const isFirstTurn = conversation.entries.every(({ type }) => type === 'system' || type === 'user');
    // An initial warm-up request does not identify its conversation yet.
    if ((body.generate === false && isFirstTurn) || (isTokenCount && wire.countsOnlyItems)) return undefined;
    await this.#pendingWrites;
    const previousResponseId = wire.chaining?.getPreviousResponseId(body);
    const [chainedState] = previousResponseId
      ? (await this.#chainedStates.load([computeResponseKey(previousResponseId)])).values()
      : [];
    const createConfig = isTokenCount
      ? undefined
      : (conversationKey: string) => createConfigFromSettings(conversationKey, request, this.#tenantContext);
    const resolvedConfig = isPartial
      ? undefined
      : await resolveExtrasConfig(conversation, exchange, this.#configs, createConfig);
    const config = chainedState?.plan ?? resolvedConfig;
    return config && !isEmptyExtrasConfig(config) ? this.#applyConfig(config, request, chainedState) : undefined;
  }

  async #applyConfig(
    config: ExtrasConfig,
    request: ExtrasRequest,
    chainedState?: ChainedExtrasState,
  ): Promise<ExtrasResult> {
    const { body, wire, conversation, isPaused } = request;
    const { level, trial, instruction = '', deferral } = config;
    const applied: AppliedExtras = { level, trial, instructionTokens: estimateTokens(instruction) };
    const systemText = [instruction, deferral?.notice].filter(Boolean).join('\n\n');
    let { json } = request;
    let routing: EffortRoutingResult | undefined;

    const effortFormat = findEffortFormat(request);
    if (config.effortFrom && effortFormat) {
      routing = await this.#effortRouter.route(effortFormat, {
        body,
        items: toMessageItems(body[wire.listField]),
        conversation,
        startState: chainedState?.course ?? { step: config.effortFrom },
        allowLowering: !isPaused,
      });
      json = insertItems(json, wire.listField, routing.insertions);
      applied.lowered = routing.isLowered;
    }
    const instructionFormat = findInstructionFormat(request);
    if (systemText && instructionFormat && !(chainedState && instructionFormat.isRetainedByChain)) {
      json = instructionFormat.addInstruction(json, body, systemText);
    }
    const deferred =
      deferral && wire.deferral
        ? await this.#applyDeferral({ ...request, json }, wire.deferral, deferral, applied)
        : { json };
    return {
      ...deferred,
      applied,
      onResponseStored: (id) =>
        this.#trackWrite(this.#chainedStates.save([computeResponseKey(id)], { plan: config, course: routing?.state })),
      onRejected: () => this.#trackWrite(routing?.revert?.()),
    };
  }

  async #applyDeferral(
    request: ExtrasRequest,
    format: ToolDeferralFormat,
    deferral: ToolDeferral,
    applied: AppliedExtras,
  ): Promise<Pick<ExtrasResult, 'json' | 'handleEvent'>> {
    const restored = await this.#searchHistory.restore(request, format);
    const deferred = format.deferTools(restored.json, request.body, deferral, restored.items);
    applied.deferredTokens = estimateDeferralSavings(deferral, deferred.unloadedTools);
    return {
      json: deferred.json,
      handleEvent: (event) => {
        const searchResult = restored.handleEvent(event);
        if (!searchResult) return;
        applied.searches = searchResult.searchCount;
        this.#trackWrite(searchResult.pendingWrite);
      },
    };
  }

  #trackWrite(write?: Promise<void>): void {
    const handledWrite = write?.catch((error) =>
      this.#tenantContext.healthIssues.report('extras-state-not-saved', error),
    );
    this.#pendingWrites = Promise.all([this.#pendingWrites, handledWrite]).then(() => {});
  }
}
