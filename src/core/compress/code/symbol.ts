import type { Node } from 'web-tree-sitter';
import { detectLanguage } from './languages.ts';
import { extractIdentifiers, getDefinitionName, withSyntaxTree } from './syntax.ts';

/** A comment, decorator or attribute line, which belongs to the definition below it. */
const DEFINITION_PREAMBLE = /^\s*(\/\/|\/\*|\*|@\w|#(?!\s*(if|else|endif|include|define)))/;

/**
 * Returns the line range [`from`, `to`) of each function or type named `symbol`. For `Class.method`, returns only the
 * definitions whose signature or enclosing scope names the class, if there are any.
 */
export async function findSymbolLineRanges(
  lines: readonly string[],
  symbol: string,
): Promise<[from: number, to: number][]> {
  const source = lines.join('\n');
  const language = detectLanguage(source);
  const [name, ownerName] = extractIdentifiers(symbol).reverse();
  if (!language) return [];
  const ranges = await withSyntaxTree(source, language, (root) => {
    const namedNodes = root
      .descendantsOfType([...language.functionNodeTypes, ...language.definitionNodeTypes])
      .filter((node) => getDefinitionName(node) === name);
    const ownedNodes = namedNodes.filter((node) => ownerName && belongsToOwner(node, ownerName, lines));
    return (ownedNodes.length > 0 ? ownedNodes : namedNodes).map(({ startPosition, endPosition }): [number, number] => {
      let from = startPosition.row;
      while (DEFINITION_PREAMBLE.test(lines[from - 1] ?? '')) from--;
      // A macro's node includes its trailing newline.
      return [from, endPosition.row + Math.sign(endPosition.column)];
    });
  });
  // A function assigned to a variable matches twice, so overlapping ranges are removed.
  return (ranges ?? []).filter(([from], index, allRanges) => from >= (allRanges[index - 1]?.[1] ?? 0));
}

function belongsToOwner(definition: Node, ownerName: string, lines: readonly string[]): boolean {
  for (let node: Node | null = definition; node?.parent; node = node.parent) {
    if (extractIdentifiers(lines[node.startPosition.row] ?? '').includes(ownerName)) return true;
  }
  return false;
}
