import { getLoweredEffort, hasOnlySuccessfulResults } from '../../../../core/extras/effort-routing.ts';
import { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import type { Store } from '../../../../core/store/types.ts';
import type { JsonObject } from '../../../../core/util/json.ts';
import type { ItemInsertion } from '../../../../core/wire/body/edit.ts';
import type { Conversation, EffortFormat, EffortState } from '../../../../core/wire/types.ts';

export interface EffortRoutingResult {
  insertions: ItemInsertion[];
  /** The conversation's state after this request. */
  state: EffortState;
  isLowered: boolean;
  /** Removes the update that this request added. */
  revert?(): Promise<void>;
}

interface EffortRoutingInput {
  body: JsonObject;
  items: readonly JsonObject[];
  conversation: Conversation;
  startState: EffortState;
  allowLowering: boolean;
}

/** Reinserts each stored effort update at its original position, and adds one if the latest step needs it. */
export class EffortRouter {
  readonly #updates: FeatureStateStore<JsonObject[]>;
  /** Models that rejected a request with a new update. Their effort is not lowered again until the service restarts. */
  readonly #rejectingModels = new Set<unknown>();

  constructor(store: Store) {
    this.#updates = new FeatureStateStore(store, 'effort');
  }

  async route(format: EffortFormat, input: EffortRoutingInput): Promise<EffortRoutingResult> {
    const { body, items, conversation, startState, allowLowering } = input;
    const { points, endState } = format.findUpdatePoints(items, startState);
    const storedUpdates = await this.#updates.load(points.map(({ key }) => key));
    const insertions = points.flatMap(({ index, key }) => {
      const updates = storedUpdates.get(key) ?? [];
      return updates.length > 0 ? { before: index, items: updates } : [];
    });
    const lastPoint = points.at(-1);
    const state = format.applyUpdates(items, insertions, endState);
    const requestedEffort = state.asked ?? format.getEffort(body);
    let revert: EffortRoutingResult['revert'];

    const isUndecided =
      lastPoint && lastPoint.index > items.findLastIndex(format.isModelItem) && !storedUpdates.has(lastPoint.key);
    // Without an explicit effort, there would be no value to restore.
    if (requestedEffort && isUndecided) {
      const shouldLower =
        allowLowering &&
        !lastPoint.isUserTurn &&
        !this.#rejectingModels.has(body.model) &&
        hasOnlySuccessfulResults(conversation.entries);
      const targetEffort = shouldLower ? getLoweredEffort(requestedEffort) : requestedEffort;
      const update = [format.createUpdate(targetEffort)];
      if (targetEffort !== (state.inForce ?? requestedEffort) && (await this.#trySaveUpdate(lastPoint.key, update))) {
        insertions.push({ before: lastPoint.index, items: update });
        state.inForce = targetEffort;
        if (shouldLower) revert = () => this.#revertUpdate(lastPoint.key, body.model);
      }
    }
    return { insertions, state, isLowered: (state.inForce ?? requestedEffort) !== requestedEffort, revert };
  }

  /** Returns `false` if the write fails. That update is then not sent, but the earlier ones still are. */
  #trySaveUpdate(key: string, update: JsonObject[]): Promise<boolean> {
    return this.#updates.save([key], update).then(
      () => true,
      () => false,
    );
  }

  #revertUpdate(key: string, model: unknown): Promise<void> {
    this.#rejectingModels.add(model);
    return this.#updates.replace(key, []);
  }
}
