import * as z from 'zod';

/** The retrieval arguments other than the hash. The descriptions are terse because every request includes them. */
export const retrievalSchema = z.object({
  query: z.string().optional().describe('Words to search for'),
  match: z.string().optional().describe('Literal text, any case'),
  regex: z.string().optional().describe('Case-sensitive, unless it starts with (?i)'),
  lines: z.string().optional().describe('Line range: 40-80'),
  rows: z.string().optional().describe('Record range: 1-20'),
  where: z.string().optional().describe('Record filter: status>=500 and path~login'),
  columns: z.string().optional().describe('Fields to show: id,name'),
  count_by: z.string().optional().describe('Field to count records by'),
  symbol: z.string().optional().describe('Function or class name'),
  page: z.number().optional(),
});

export type Retrieval = z.infer<typeof retrievalSchema>;
