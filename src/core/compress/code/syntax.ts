import type { Node, Parser } from 'web-tree-sitter';
import { resolveGrammarPath } from './grammar.ts';
import type { CodeLanguage } from './languages.ts';

/** Error recovery can take quadratic time. Valid code parses about 20 times faster than this limit. */
const PARSE_TIMEOUT_MS_PER_CHAR = 0.005;
const MIN_PARSE_TIMEOUT_MS = 1000;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then((treeSitter) => treeSitter.Parser.init().then(() => treeSitter));
  const { Language, Parser } = await runtime;
  return new Parser().setLanguage(await Language.load(resolveGrammarPath(grammar)));
}

/**
 * Parses `source` and returns the result of `visitTree`, or `undefined` on timeout. The tree is freed when `visitTree`
 * returns.
 */
export async function withSyntaxTree<T>(
  source: string,
  { grammar }: CodeLanguage,
  visitTree: (root: Node) => T,
): Promise<T | undefined> {
  const parserPromise = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parserPromise);
  const parser = await parserPromise;
  const deadline = performance.now() + MIN_PARSE_TIMEOUT_MS + source.length * PARSE_TIMEOUT_MS_PER_CHAR;
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
  try {
    return tree ? visitTree(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
    parser.reset();
  }
}

/** Returns the outermost error nodes and missing nodes under `root`. */
export function findSyntaxErrors(root: Node): Node[] {
  const errors: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.isError || node.isMissing) errors.push(node);
    else if (node.hasError) for (const child of node.children) pending.push(child);
  }
  return errors;
}

/** Returns the name of `definition`, or of the variable or property to which it is assigned. */
export function getDefinitionName(definition: Node): string | undefined {
  const nameNode = definition.childForFieldName('name') ?? findInnermostDeclarator(definition);
  if (nameNode) return extractIdentifiers(nameNode.text).at(-1);
  const { parent } = definition;
  const target = ['name', 'key', 'left', 'property'].map((field) => parent?.childForFieldName(field)).find(Boolean);
  return target ? extractIdentifiers(target.text).at(-1) : undefined;
}

/** In C, the name is the innermost of nested declarators: pointer, function, identifier. */
function findInnermostDeclarator(node: Node): Node | undefined {
  const inner = node.type === 'reference_declarator' ? node.firstNamedChild : node.childForFieldName('declarator');
  return inner ? (findInnermostDeclarator(inner) ?? inner) : undefined;
}

export const extractIdentifiers = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
