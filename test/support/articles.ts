import { generateList } from './records.ts';

const SUBJECTS = ['The harbour board', 'A visiting surveyor', 'The older guild', 'Every spring market', 'The county'];
const VERBS = ['recorded', 'debated', 'repaired', 'taxed', 'mapped', 'abandoned', 'praised'];
const OBJECTS = [
  'the northern quay',
  'several salt barns',
  'its wool stores',
  'the toll road',
  'two old mills',
  'a ferry',
];

/** Returns a low-information sentence that is unique for each `index`. */
export const createFillerSentence = (index) =>
  `${SUBJECTS[index % 5]} ${VERBS[index % 7]} ${OBJECTS[index % 6]} in the year ${1200 + index}.`;

/** Returns `count` paragraphs of five sentences. `fact` is the middle sentence of the middle paragraph. */
export function generateParagraphs(count, fact, { sentence = createFillerSentence, space = ' ' } = {}) {
  const factIndex = (count >> 1) * 5 + 2;
  return generateList(count, (paragraphIndex) =>
    generateList(5, (index) =>
      paragraphIndex * 5 + index === factIndex ? fact : sentence(paragraphIndex * 5 + index),
    ).join(space),
  );
}
