import type { Envelope } from './types.ts';

export const openhandsEnvelope: Envelope = {
  prefixes: [/^\[Below is the output of the previous command\.\]\n/],
  suffixes: [
    /\n\[(The command (completed|has no new output|timed out)|Current working directory|Your command )/,
    /\nReview the changes and make sure they are as expected[^\n]*\s*$/,
  ],
  notices: [
    /\[\.\.\. Observation truncated due to length \.\.\.\]/g,
    /<response clipped>(<NOTE>(?:(?!<NOTE>).)*<\/NOTE>)?/g,
  ],
};
