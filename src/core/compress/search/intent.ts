import { createAlternation } from '../../text/word-list.ts';

/**
 * What the agent needs from a search: `exhaustive` is every match, to list, count or change it; `exploratory` is the
 * few matches that answer a question.
 */
export type SearchIntent = 'exhaustive' | 'exploratory' | 'unknown';

const createWordPattern = (words: string): RegExp =>
  new RegExp(String.raw`(?<![\p{L}\d_])(?:${createAlternation(words)})(?![\p{L}\d_])`, 'iu');

const OCCURRENCE_NOUNS = createAlternation(`
  occurrences? usages? uses? references? callers? calls? call.?sites? instances? places? spots? locations? match(?:es)?
  hits? mentions? imports? lines? todos?`);
/** English wording that is about every match, whatever was searched for. */
const EXHAUSTIVE_PHRASE = createWordPattern(String.raw`
  everywhere renam\w+ how\smany enumerate exhaustive\w* miss\s(?:any|one|none) find.and.replace search.and.replace
  (?:all|every|each|any|remaining|count|list)\s(?:\S+\s){0,3}(?:${OCCURRENCE_NOUNS})
  (?:throughout|across)\sthe\s(?:\w+\s)?(?:code\w*|repo\w*|project)`);
/** English wording that suggests it, which is enough if the search is for one thing. */
const EXHAUSTIVE_WORD = createWordPattern(String.raw`
  all every\w* each any\w* list count total left remaining still which who replac\w+ remov\w+ delet\w+ drop migrat\w+
  convert\w* switch\w* swap\w* chang\w+ updat\w+ mov(?:e|ing) deprecat\w+ refactor\w* audit\w* rid`);
/** "All", "each", "everywhere", "rename", "replace" and "how many" in other languages. */
const EXHAUSTIVE_TRANSLATION = new RegExp(
  `${
    createWordPattern(String.raw`
      alle[nrms]? jede[nrms]? überall sämtliche\w* umbenenn\w* benenne ersetz\w* wie\sviele tous tout(?:es)? chaque partout
      renomm\w+ remplac\w+ combien todas cada renombr\w+ reemplaz\w+ cuánt[oa]s renome\w+ substitu[ai]\w* quant[oaie]s?
      tutt[ie] ogni ovunque rinomin\w+ overal elke hernoem\w* alla wszystk\p{L}+ wszędzie všech\p{L}* tüm hepsi\p{L}*
      semua tất\scả вс[еёі]\p{L}{0,2} усі кажд\p{L}+ везде переимен\p{L}+ замен\p{L}+ сколько`).source
  }|所有|全部|每[个個处處一]|重命名|改名|替[换換]|多少|列出|すべて|全て|一[括覧]|置換|置き換|リネーム|모든|모두|전부|جميع|सभी|ทั้งหมด`,
  'iu',
);
const ENGLISH_WORD = /\b(?:the|and|this|that|with|what|why|how|where|does|should)\b/i;
const QUESTION = /\b(?:why|how|what|explain|understand|where (?:is|does))\b/i;
/** A search for this many alternatives looks for a topic, and not for the occurrences of one name. */
const MIN_EXPLORATORY_ALTERNATIVES = 3;

/** Infers the intent from the task and the search pattern. A search counts as exploratory only on positive evidence. */
export function inferSearchIntent(query: string, pattern = ''): SearchIntent {
  if (EXHAUSTIVE_PHRASE.test(query) || EXHAUSTIVE_TRANSLATION.test(query)) return 'exhaustive';
  const isTopicSearch = pattern.split('|').length >= MIN_EXPLORATORY_ALTERNATIVES;
  if (!isTopicSearch && EXHAUSTIVE_WORD.test(query)) return 'exhaustive';
  return ENGLISH_WORD.test(query) && (isTopicSearch || QUESTION.test(query)) ? 'exploratory' : 'unknown';
}
