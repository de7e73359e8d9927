import { useEffect, useMemo, useState } from 'react';
import type { Original } from '../../../../main/api/index.ts';
import type { DisplayLine } from './display-lines.ts';

/** Returns the CSS class of the character at `offset`, which is in the line at `lineIndex`. */
export type SyntaxLookup = (lineIndex: number, offset: number) => string;

/** Only the blocks in view are tokenized. A comment or string that starts in an earlier block is not recognized. */
const BLOCK_LINE_COUNT = 100;
const LANGUAGE_BY_KIND: Record<string, string> = {
  build: 'log',
  diff: 'diff',
  git: 'diff',
  html: 'markup',
  log: 'log',
  prose: 'markdown',
};

/** These kinds are sent in another notation. Headroom's own for data has no grammar. */
const SENT_LANGUAGE_BY_KIND: Record<string, string> = { html: 'markdown', json: '' };

export function detectLanguages(original: Original): { original: string; sent: string } {
  const language = detectLanguage(original);
  return { original: language, sent: SENT_LANGUAGE_BY_KIND[original.kind ?? ''] ?? language };
}

/** Returns the name or file extension of a grammar, which may be unknown to the highlighter. */
function detectLanguage({ kind = 'text', label, text }: Original): string {
  const [firstCharacter = ''] = /[<[{]|\w+:/.exec(text.slice(0, 1000))?.[0] ?? '';
  if (kind === 'json') return firstCharacter === '<' ? 'markup' : /[[{]/.test(firstCharacter) ? 'json' : 'yaml';
  if (['search', 'listing', 'table'].includes(kind)) return '';
  const extension = [...label.matchAll(/\w\.([a-z]+)(?![\w./])/g)].at(-1)?.[1];
  return LANGUAGE_BY_KIND[kind] ?? extension ?? '';
}

/** Colors `text` once the highlighter has loaded. The characters in `ignoredMask` are hidden from the grammar. */
export function useSyntaxLookup(
  text: string,
  lines: readonly DisplayLine[],
  language: string,
  ignoredMask?: Uint8Array,
): SyntaxLookup {
  const [highlighter, setHighlighter] = useState<typeof import('./grammars.ts')>();
  // If the service is down, the text stays uncolored.
  useEffect(() => void import('./grammars.ts').then(setHighlighter, () => {}), []);
  return useMemo(() => {
    const classesByBlock = new Map<number, string[]>();
    return (lineIndex, offset) => {
      if (!highlighter) return '';
      const firstIndex = lineIndex - (lineIndex % BLOCK_LINE_COUNT);
      const start = lines[firstIndex]?.start ?? 0;
      let classNames = classesByBlock.get(firstIndex);
      if (!classNames) {
        const block = text.slice(start, lines[firstIndex + BLOCK_LINE_COUNT]?.start);
        const code = ignoredMask
          ? block.replace(/./g, (unit, index) => (ignoredMask[start + index] ? ' ' : unit))
          : block;
        classNames = highlighter.computeSyntaxClasses(code, language);
        classesByBlock.set(firstIndex, classNames);
      }
      return classNames[offset - start] ?? '';
    };
  }, [highlighter, text, lines, language, ignoredMask]);
}
