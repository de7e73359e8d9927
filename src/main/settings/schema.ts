import * as z from 'zod';
import { LEVELS, type Level } from '../../core/compress/types.ts';
import { DEFAULT_RETENTION } from '../../core/store/types.ts';
import { TELEMETRY_CATEGORY_NAMES } from './telemetry-categories.ts';

const LEVEL_SETTINGS = [...LEVELS, 'observe'] as const;

/** The keys that a gateway receives, in increasing order: those in `keyHashes`, also any of no known provider, or all. */
export const GATEWAY_KEY_POLICIES = ['listed', 'unidentified', 'any'] as const;

const httpUrlSchema = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });

export const DEFAULT_UPSTREAMS: Record<string, string> = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com',
  chatgpt: 'https://chatgpt.com/backend-api/codex',
  gemini: 'https://generativelanguage.googleapis.com',
  cloudcode: 'https://cloudcode-pa.googleapis.com',
  vertex: 'https://aiplatform.googleapis.com',
  openrouter: 'https://openrouter.ai/api/v1',
};

const usdSchema = z.number().nonnegative();
const priceSchema = z.strictObject({
  input: usdSchema,
  output: usdSchema,
  cacheRead: usdSchema.optional(),
  cacheWrite: usdSchema.optional(),
  cacheWriteLong: usdSchema.optional(),
});

const exclusionsSchema = z.array(
  z.string().refine((text) => !/^(command|path):\s*$/i.test(text), 'command: and path: need a pattern'),
);

export const settingsSchema = z.strictObject({
  level: z.enum(LEVEL_SETTINGS).default('balanced'),
  paused: z.boolean().default(false),
  port: z.int().min(0).max(65_535).default(8787),
  offline: z.boolean().default(false),
  neverTouch: exclusionsSchema.default([]),
  /** Further exclusions, by the project's name on the dashboard. */
  neverTouchByProject: z.record(z.string(), exclusionsSchema).default({}),
  /** USD per million tokens, by model. Overrides the built-in prices. */
  prices: z.record(z.string(), priceSchema).default({}),
  retention: z
    .strictObject({
      originalDays: z.number().positive().default(DEFAULT_RETENTION.originalDays),
      formDays: z.number().positive().default(DEFAULT_RETENTION.formDays),
      maxMegabytes: z.number().positive().default(DEFAULT_RETENTION.maxMegabytes),
    })
    .prefault({}),
  /** Overrides all provider upstreams. */
  upstream: httpUrlSchema.optional(),
  /** Upstream URLs by name: the providers, and any others that a request can select with `/u/NAME`. */
  upstreams: z
    .record(z.string().regex(/^[\w.-]+$/), httpUrlSchema)
    .prefault({})
    .transform((configured): Record<string, string> => ({ ...DEFAULT_UPSTREAMS, ...configured })),
  /** For each upstream that a persistent wrap added: the keys that it may receive. */
  gateways: z
    .record(
      z.string(),
      z.strictObject({
        accept: z.enum(GATEWAY_KEY_POLICIES).default('unidentified'),
        keyHashes: z.array(z.string()).default([]),
      }),
    )
    .default({}),
  telemetry: z
    .strictObject({
      enabled: z.boolean().default(false),
      endpoint: httpUrlSchema.optional(),
      categories: z.record(z.enum(TELEMETRY_CATEGORY_NAMES), z.boolean().default(true)).prefault({}),
    })
    .prefault({}),
  /** OpenTelemetry spans, one for each request to a model. */
  traces: z
    .strictObject({
      enabled: z.boolean().default(false),
      endpoint: httpUrlSchema.optional(),
      content: z.boolean().default(false),
    })
    .prefault({}),
  log: z
    .strictObject({
      /** Logs every request, in addition to problems. */
      requests: z.boolean().default(false),
      maxMegabytes: z.number().positive().default(10),
      files: z.int().min(2).max(100).default(3),
    })
    .prefault({}),
  /** The desktop app's update checks. They are disabled until `feed` is set. */
  updates: z
    .strictObject({
      check: z.boolean().default(true),
      feed: z.url({ protocol: /^https$/, error: 'expected an https URL' }).optional(),
    })
    .prefault({}),
  /** The desktop app shows a notification when a quota is nearly exhausted. */
  quotaNotices: z.boolean().default(false),
  startAtLogin: z.boolean().default(false),
  /** For clients without MCP: the proxy declares the retrieve tool in new conversations, and handles its calls. */
  injectRetrieve: z.boolean().default(false),
  /** New images in tool results are downscaled, or converted to text. */
  images: z.boolean().default(false),
  /** Adds the memory tools to MCP servers that start after it is set. */
  memory: z.boolean().default(false),
  /** Adds an instruction to new conversations that asks the model for shorter output. */
  outputShaper: z.boolean().default(false),
  verbosityLevel: z.int().min(0).max(4).default(2),
  /** In new conversations, lowers the reasoning effort of a request that follows successful tool results. */
  effortRouting: z.boolean().default(false),
  /** The ratio of conversations that get neither the shaper nor effort routing, as a control group. */
  outputHoldout: z.number().min(0).max(1).default(0),
  /** In new conversations, defers rarely used tools to the provider's tool search. */
  toolDeferral: z.boolean().default(false),
  /** Refreshes an idle cache while that is likely to save money, within the two limits below. */
  keepWarm: z.boolean().default(false),
  keepWarmPings: z.int().min(0).max(100).default(6),
  keepWarmDailyUsd: usdSchema.default(5),
  /** Clears old tool results once a conversation's cache has expired. `always` does so even if reasoning is lost. */
  historyPruning: z.enum(['off', 'preserve-reasoning', 'always']).default('off'),
  /** Signs Bedrock requests that have no API key, with the service's AWS credentials. */
  signBedrock: z.boolean().default(false),
  /** Overrides the standard proxy and CA variables, which a service started at login does not inherit. */
  network: z
    .strictObject({
      proxy: httpUrlSchema.optional(),
      noProxy: z.string().optional(),
      caFile: z.string().optional(),
      clientCertFile: z.string().optional(),
      clientKeyFile: z.string().optional(),
    })
    .prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingsOverrides = Partial<Record<keyof Settings, unknown>>;

/** Returns `undefined` if tracing is disabled or offline mode is on. */
export const getTracesEndpoint = ({ traces, offline }: Settings): string | undefined =>
  traces.enabled && !offline ? traces.endpoint : undefined;

/** The level for an explicit request to compress a text. `observe` applies only to proxied traffic. */
export const getOnDemandLevel = ({ level }: Settings): Level => (level === 'observe' ? 'balanced' : level);

/** Returns the exclusions in effect. `getProjectName` is called only if some project has its own. */
export function listExclusions({ neverTouch, neverTouchByProject }: Settings, getProjectName: () => string): string[] {
  const projectEntries = Object.entries(neverTouchByProject);
  const project = projectEntries.length > 0 ? getProjectName().toLowerCase() : '';
  return neverTouch.concat(
    projectEntries.flatMap(([name, exclusions]) => (name.toLowerCase() === project ? exclusions : [])),
  );
}
