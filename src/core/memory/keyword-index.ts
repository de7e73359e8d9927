import type { SqliteConnection } from '../db/sqlite.ts';
import { extractSearchTerms } from '../text/bm25.ts';
import { AUDIENCE_CONDITION, bindAudiences } from './schema.ts';

const MAX_QUERY_TERMS = 16;
/** Limits ranking time, which is linear in the number of matching memories. */
export const MAX_RANKED_ROWS = 2000;
/** The caller ranks again with vectors and importance, so it needs more results than it returns. */
const MIN_RESULT_COUNT = 40;
/** People abbreviate in a query of a few words. In a sentence, prefixes would only add weak matches. */
const MAX_PREFIX_QUERY_TERMS = 3;
const PREFIX_TERM = /^\p{L}{3,}$/u;

/** Also splits camelCase words such as `readTimeout`. FTS5 does the stemming. */
const extractIndexTerms = (text: string): string[] =>
  extractSearchTerms(`${text} ${text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')}`, (word) => word);

/** Creates the full-text index of memories. */
export function createKeywordIndex(database: SqliteConnection) {
  const insert = database.prepare('INSERT INTO words (rowid, terms) VALUES (?, ?)');
  const remove = database.prepare('DELETE FROM words WHERE rowid = ?');
  const countMatches = database
    .prepare<[string], number>(`SELECT count(*) FROM (SELECT 1 FROM words(?) LIMIT ${MAX_RANKED_ROWS})`)
    .pluck();
  const selectRanked = database.prepare<object, { id: number; score: number }>(
    `SELECT * FROM (
       SELECT id, -bm25(words) AS score FROM words CROSS JOIN memories ON id = words.rowid
       WHERE words MATCH @expression AND ${AUDIENCE_CONDITION} ORDER BY words.rowid DESC LIMIT ${MAX_RANKED_ROWS}
     ) ORDER BY score DESC, id DESC LIMIT @limit`,
  );

  /**
   * Selects the rarest `terms` whose matches fit in `MAX_RANKED_ROWS`. If all are common, it returns all, and only
   * their newest matches are ranked.
   */
  function selectRareTerms(terms: string[]): string[] {
    const termCounts = terms.map((term) => ({ term, matches: countMatches.get(term) ?? 0 }));
    const rare: string[] = [];
    let remainingRows = MAX_RANKED_ROWS;
    for (const { term, matches } of termCounts.sort((a, b) => a.matches - b.matches)) {
      remainingRows -= matches;
      if (matches > 0 && remainingRows > 0) rare.push(term);
    }
    return rare.length > 0 ? rare : terms;
  }

  return {
    add: (id: number, text: string): void => void insert.run(id, extractIndexTerms(text).join(' ')),
    remove: (id: number): void => void remove.run(id),
    /** Returns scores by memory id, normalized so that the best is 1. */
    search(query: string, limit: number, audiences?: string[]): Map<number, number> {
      const words = extractIndexTerms(query).slice(0, MAX_QUERY_TERMS);
      // Quoting keeps user input from being parsed as FTS5 operators. Terms contain no quotes.
      // A complete word matches both alternatives, and therefore ranks above a longer word that starts with it.
      const terms = words.map((word) =>
        words.length <= MAX_PREFIX_QUERY_TERMS && PREFIX_TERM.test(word) ? `("${word}" OR "${word}"*)` : `"${word}"`,
      );
      if (terms.length === 0) return new Map();
      const expressions = new Set([selectRareTerms(terms).join(' OR '), terms.join(' AND ')]);
      const matchedRows = [...expressions].flatMap((expression) =>
        selectRanked.all({ expression, limit: Math.max(limit, MIN_RESULT_COUNT), ...bindAudiences(audiences) }),
      );
      const bestScore = Math.max(...matchedRows.map(({ score }) => score));
      return new Map(matchedRows.map(({ id, score }) => [id, score / bestScore]));
    },
  };
}
