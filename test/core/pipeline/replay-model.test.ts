// Drives interleaved conversations through random events, and checks each request against its predecessor.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { createSqliteAdapter, openSqliteConnection } from '../../../src/core/db/sqlite.ts';
import { compressToolResult } from '../../../src/core/pipeline/compress-result.ts';
import { CompressionPipeline } from '../../../src/core/pipeline/index.ts';
import { hasRetrieveTool } from '../../../src/core/retrieve/tool-availability.ts';
import { STORE_MIGRATIONS } from '../../../src/core/store/schema.ts';
import { createSqlStore } from '../../../src/core/store/sql-store.ts';
import { hashText } from '../../../src/core/util/hash.ts';
import { findWireFormat } from '../../../src/core/wire/index.ts';
import { generateServiceLog } from '../../support/conversations.ts';
import { generateSourceLines, READ_STEP_FACTORIES } from '../../support/file-steps.ts';
import { WIRE_CASES } from '../../support/wire-cases.ts';

/** Few distinct steps, so that conversations collide on both call ids and texts. */
const STEPS = [
  ...[0, 1].map((seed) => ({
    name: 'Bash',
    input: { command: `kubectl logs ${seed}` },
    result: generateServiceLog(seed, 120),
  })),
  READ_STEP_FACTORIES['Read with tabs']('a.ts', generateSourceLines(1, 12), 1),
  { name: 'Bash', input: { command: 'true' }, result: 'ok' },
];
const FORMATS = Object.values(WIRE_CASES);
const EVENT_WEIGHTS = {
  call: 12,
  resend: 2,
  count: 1,
  tools: 2,
  fork: 1,
  compact: 1,
  settings: 2,
  restart: 2,
  purge: 1,
  loseFile: 1,
  lock: 1,
  outage: 1,
  recover: 2,
};
const SETTINGS = [
  { level: 'balanced' },
  { level: 'lossless' },
  { level: 'aggressive' },
  { level: 'balanced', paused: true },
];

/** The real store, with a switch that fails its writes or all of its calls. */
class FaultyStore {
  fault = undefined;

  constructor() {
    this.replaceFile();
    for (const method of ['getRecords', 'findMissing', 'original', 'save', 'renew']) {
      const failsWhenLocked = method === 'save' || method === 'renew';
      this[method] = async (...args) => {
        if (this.fault === 'outage' || (this.fault === 'lock' && failsWhenLocked)) throw new Error(this.fault);
        return this.store[method](...args);
      };
    }
  }

  replaceFile() {
    this.connection?.close();
    this.connection = openSqliteConnection(':memory:', STORE_MIGRATIONS);
    this.store = createSqlStore(createSqliteAdapter(this.connection));
  }
}

class Simulation {
  store = new FaultyStore();
  settings = SETTINGS[0];
  idCount = 0;
  eventLog = [];
  checkedResultCount = 0;

  constructor(format) {
    this.format = format;
    this.startService();
    this.conversations = [0, 1, 2].map((index) => ({
      question: `Task ${index}`,
      session: `session ${index}`,
      hasRandomIds: index === 2,
      retrieve: true,
      steps: [],
      sentTexts: [],
    }));
  }

  startService() {
    this.pipeline = new CompressionPipeline({ store: this.store, compress: compressToolResult, onError() {} });
    // What a conversation was last sent now exists only if it is in the store.
    for (const conversation of this.conversations ?? []) {
      conversation.mayChange ||= conversation.isOnlyInMemory;
      conversation.isInMemory = false;
    }
  }

  async rewrite({ steps, question, retrieve, session }, isDryRun) {
    const { path, request } = this.format;
    const body = JSON.parse(JSON.stringify(request(steps, { question, retrieve })));
    const parsed = findWireFormat(path.split('?')[0]).parseRequest(body);
    const policy = { ...this.settings, retrievable: hasRetrieveTool(parsed), allowBackReferences: true };
    return this.pipeline.resolveOutcomes(parsed, policy, { body, session, isDryRun });
  }

  async send(conversation) {
    const { sentTexts } = conversation;
    const outcomes = await this.rewrite(conversation, false);
    await this.pipeline.retention.refreshRetention(outcomes);
    const texts = outcomes.map(({ result, record }) => record.text ?? result.text);
    const isUnreadable = this.store.fault === 'outage' && !conversation.isInMemory;
    if (!conversation.mayChange && !isUnreadable) {
      expect(
        texts.slice(0, sentTexts.length).map((text) => hashText(text)),
        this.eventLog.join(' '),
      ).toEqual(sentTexts.map((text) => hashText(text)));
      this.checkedResultCount += outcomes.slice(0, sentTexts.length).filter(({ record }) => record.text).length;
    }
    // A fork has the same records as its parent, so it follows what the parent was forced to send.
    for (const relative of this.conversations)
      if (relative.question === conversation.question && (conversation.mayChange || isUnreadable))
        relative.mayChange = true;
    if (outcomes.length > sentTexts.length && !conversation.mayChange)
      this.checkNewResult(outcomes.at(-1).record, conversation);
    for (const { record } of this.store.fault ? [] : outcomes)
      if (record.needsRetrieve) expect(await this.store.original(record.hash)).toBeDefined();
    Object.assign(conversation, {
      sentTexts: texts,
      mayChange: false,
      isInMemory: true,
      isOnlyInMemory: Boolean(this.store.fault),
    });
  }

  /** A new result follows the current policy, never another conversation's. */
  checkNewResult({ text, needsRetrieve }, { retrieve }) {
    if (this.settings.paused) expect(text).toBeUndefined();
    if (this.settings.level === 'lossless' || !retrieve) expect(needsRetrieve).toBe(false);
  }

  async apply([event, target, choice]) {
    const conversation = this.conversations[target % this.conversations.length];
    const { steps, sentTexts } = conversation;
    this.eventLog.push(`${event}:${this.conversations.indexOf(conversation)}`);
    if (event === 'call') {
      const id = conversation.hasRandomIds ? `toolu_1${hashText(`${this.idCount++}`)}`.replaceAll('0', 'z') : undefined;
      conversation.steps = [...steps, { ...STEPS[choice % STEPS.length], id }];
      await this.send(conversation);
    } else if (event === 'resend') await this.send(conversation);
    else if (event === 'count')
      await this.rewrite({ ...conversation, steps: [...steps, STEPS[choice % STEPS.length]], retrieve: false }, true);
    else if (event === 'tools') conversation.retrieve = !conversation.retrieve;
    else if (event === 'fork' && steps.length > 0 && !this.store.fault) {
      await this.send(conversation);
      const fork = { ...conversation, session: `fork ${this.idCount++}`, isInMemory: false };
      this.conversations.push(fork);
      await this.apply(['call', this.conversations.length - 1, choice]);
    } else if (event === 'compact' && sentTexts.length > 2) {
      Object.assign(conversation, { question: `Summary ${this.idCount++}`, steps: steps.slice(-2), mayChange: true });
      await this.apply(['call', target, choice]);
    } else if (event === 'settings') this.settings = SETTINGS[choice % SETTINGS.length];
    else if (event === 'restart') this.startService();
    else if (event === 'purge' || event === 'loseFile') this.loseRows(event);
    else if (event === 'lock' || event === 'outage') this.store.fault = event;
    else if (event === 'recover') this.store.fault = undefined;
  }

  loseRows(event) {
    if (event === 'loseFile') this.store.replaceFile();
    else this.store.connection.exec("DELETE FROM originals; DELETE FROM forms WHERE form ->> 'hash' NOT NULL");
    for (const conversation of this.conversations) {
      conversation.mayChange ||= !conversation.isInMemory;
      conversation.isOnlyInMemory = true;
    }
  }
}

const eventArbitrary = fc.tuple(
  fc.oneof(...Object.entries(EVENT_WEIGHTS).map(([event, weight]) => ({ arbitrary: fc.constant(event), weight }))),
  fc.nat(7),
  fc.nat(7),
);

it.each(Object.keys(WIRE_CASES))('%s: no request changes the prefix while a copy of it exists', async (name) => {
  let checkedResultCount = 0;
  const property = fc.asyncProperty(fc.array(eventArbitrary, { minLength: 50, maxLength: 60 }), async (events) => {
    const simulation = new Simulation(WIRE_CASES[name]);
    for (const event of events) await simulation.apply(event);
    await simulation.pipeline.retention.close();
    checkedResultCount += simulation.checkedResultCount;
  });
  const seed = FORMATS.indexOf(WIRE_CASES[name]);
  await fc.assert(property, { seed, numRuns: Number(process.env.RUN_COUNT ?? 8), endOnFailure: true });
  expect(checkedResultCount).toBeGreaterThan(50);
});
