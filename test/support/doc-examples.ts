import { readFileSync } from 'node:fs';

/** Returns the `language` code blocks of the docs file `page`, each with the preceding heading. */
export function readDocExamples(page, language) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\r?\\n(.*?)^\`\`\``, 'gms'))].map(({ 1: code, index }) => ({
    heading: [...text.slice(0, index).matchAll(/^#+ (.*)/gm)].at(-1)[1],
    code,
  }));
}
