const NO_PLEASANTRIES =
  'Begin with the substance and stop when it is said. No greeting, praise, apology, announcement of your next step or closing offer.';
const NO_RESTATING =
  'Do not repeat code, file contents or tool output that is already in the conversation, and do not recap an edit that you just made. Cite path:line instead.';
const CONCLUSIONS_ONLY =
  'Give conclusions only: what you found, changed or need. Leave out how you got there unless you are asked. Keep paths, line numbers, names and figures exact.';
const USE_FRAGMENTS =
  'Write fragments, not sentences. Drop articles and connecting words wherever the meaning stays clear.';
const KEEP_QUALIFIERS = 'Never drop a negation, a condition or a warning to save words.';
const PROSE_ONLY = 'This governs only your prose. Write code, commands and files in full.';

/** The instruction for each output shaper level. Level 0 has none. */
export const OUTPUT_SHAPER_PROMPTS = {
  1: [NO_PLEASANTRIES, PROSE_ONLY].join(' '),
  2: [NO_PLEASANTRIES, NO_RESTATING, PROSE_ONLY].join(' '),
  3: [NO_PLEASANTRIES, NO_RESTATING, CONCLUSIONS_ONLY, KEEP_QUALIFIERS, PROSE_ONLY].join(' '),
  4: [NO_PLEASANTRIES, NO_RESTATING, CONCLUSIONS_ONLY, USE_FRAGMENTS, KEEP_QUALIFIERS, PROSE_ONLY].join(' '),
};

/**
 * Assumed, not measured: the maximum output reduction of each shaper level and of lowered effort. Much of an agent's
 * output is tool calls and reasoning, which no level affects. The minimum is 0.
 */
export const MAX_OUTPUT_REDUCTION: Record<string, number> = { 1: 0.05, 2: 0.12, 3: 0.2, 4: 0.25, lowered: 0.4 };
