/** USD per million tokens. A missing cache price defaults to the `input` price. */
export interface TokenPrice {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  cacheWriteLong?: number;
}

/** A model's prices. Each tier applies to prompts of more than `above` tokens. */
export type PriceTiers = (TokenPrice & { above: number })[];

/** OpenAI's long-context pricing: above 272,000 tokens, the entire prompt costs 2x and the output 1.5x. */
const createLongContextTiers = ({
  input,
  cacheRead,
  cacheWrite,
  output,
}: Required<Omit<TokenPrice, 'cacheWriteLong'>>): PriceTiers => [
  { above: 0, input, cacheRead, cacheWrite, output },
  { above: 272_000, input: 2 * input, cacheRead: 2 * cacheRead, cacheWrite: 2 * cacheWrite, output: 1.5 * output },
];

/**
 * List prices of recent models on 2027-01-09. The cost model reads them without loading @pydantic/genai-prices, and the
 * ledger reads those that the package lacks.
 */
export const PRICE_OVERLAY: Record<string, PriceTiers> = {
  'claude-fable-5-1': [{ above: 0, input: 10, cacheRead: 0.25, cacheWrite: 12.5, cacheWriteLong: 20, output: 50 }],
  'claude-fable-5-2': [{ above: 0, input: 8, cacheRead: 0.2, cacheWrite: 10, cacheWriteLong: 16, output: 40 }],
  'claude-mythos-5-1': [{ above: 0, input: 10, cacheRead: 0.25, cacheWrite: 12.5, cacheWriteLong: 20, output: 50 }],
  'claude-mythos-5-2': [{ above: 0, input: 8, cacheRead: 0.2, cacheWrite: 10, cacheWriteLong: 16, output: 40 }],
  'claude-sonnet-5-5': [{ above: 0, input: 2, cacheRead: 0.1, cacheWrite: 2.5, cacheWriteLong: 4, output: 10 }],
  'claude-sonnet-5-6': [{ above: 0, input: 2, cacheRead: 0.1, cacheWrite: 2.5, cacheWriteLong: 4, output: 10 }],
  'claude-opus-5-5': [{ above: 0, input: 4, cacheRead: 0.2, cacheWrite: 5, cacheWriteLong: 8, output: 20 }],
  'claude-opus-5-6': [{ above: 0, input: 4, cacheRead: 0.2, cacheWrite: 5, cacheWriteLong: 8, output: 20 }],
  'gpt-6.1-sol': createLongContextTiers({ input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 }),
  'gpt-6.1-terra': createLongContextTiers({ input: 1, cacheRead: 0.05, cacheWrite: 1.25, output: 5 }),
  'gpt-6.2-astra': createLongContextTiers({ input: 8, cacheRead: 0.4, cacheWrite: 10, output: 40 }),
  'gpt-6.2-sol': createLongContextTiers({ input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 }),
  'gpt-6.3-astra': createLongContextTiers({ input: 8, cacheRead: 0.4, cacheWrite: 10, output: 40 }),
};

/**
 * Returns the long-TTL write price as a multiple of the input price, for models that the package has none for. The long
 * TTL is 12 hours at OpenAI and 1 hour elsewhere.
 */
export const getLongWriteMultiplier = (model: string): number => (/gpt/i.test(model) ? 2.5 : 2);
