/** A language that can be outlined. Node types use the names of its tree-sitter grammar. */
export interface CodeLanguage {
  /** The grammar's name in @vscode/tree-sitter-wasm. */
  grammar: string;
  extensions: string[];
  /** Matches typical lines, to detect the language when there is no file name. */
  detectionPattern: RegExp;
  /** Nodes whose `body` is folded. */
  functionNodeTypes: string[];
  /** Array and object literals, which are folded when they are long. */
  dataLiteralNodeTypes: string[];
  /** Other definitions that the `symbol` retrieval argument can find. */
  definitionNodeTypes: string[];
  /** Whether blocks are delimited by indentation and comments start with `#`. */
  isIndentationBased?: boolean;
}

const JAVASCRIPT_NODE_TYPES = {
  functionNodeTypes: [
    'function_declaration',
    'function_expression',
    'generator_function_declaration',
    'generator_function',
    'arrow_function',
    'method_definition',
  ],
  dataLiteralNodeTypes: ['array', 'object'],
  definitionNodeTypes: ['class_declaration', 'variable_declarator'],
};

const TYPESCRIPT_NODE_TYPES = {
  ...JAVASCRIPT_NODE_TYPES,
  definitionNodeTypes: [
    ...JAVASCRIPT_NODE_TYPES.definitionNodeTypes,
    'abstract_class_declaration',
    'interface_declaration',
    'type_alias_declaration',
    'enum_declaration',
  ],
};

export const CODE_LANGUAGES: CodeLanguage[] = [
  {
    grammar: 'python',
    extensions: ['py', 'pyi', 'pyw'],
    detectionPattern: /^[ \t]*((async )?def \w+\(|class \w+(\(.*\))?:|from [\w.]+ import )/gm,
    functionNodeTypes: ['function_definition'],
    dataLiteralNodeTypes: ['list', 'dictionary', 'tuple', 'set'],
    definitionNodeTypes: ['class_definition'],
    isIndentationBased: true,
  },
  {
    grammar: 'typescript',
    extensions: ['ts', 'mts', 'cts'],
    // This grammar also parses JavaScript, so the pattern matches both languages.
    detectionPattern:
      /^[ \t]*(export |(async )?function[ *]|(const|let|var) [\w$]+ = (require\(|function|async|\()|import .* from ['"])|\) => \{$| [=!]== /gm,
    ...TYPESCRIPT_NODE_TYPES,
  },
  {
    grammar: 'tsx',
    extensions: ['tsx'],
    detectionPattern: /^[ \t]*<\/[\w.]*>$| className=/gm,
    ...TYPESCRIPT_NODE_TYPES,
  },
  {
    grammar: 'javascript',
    extensions: ['js', 'mjs', 'cjs', 'jsx'],
    detectionPattern: /^(module\.)?exports\b/gm,
    ...JAVASCRIPT_NODE_TYPES,
  },
  {
    grammar: 'go',
    extensions: ['go'],
    detectionPattern: /^(func [\w(]|package \w+$|type \w+ (struct|interface) \{)/gm,
    functionNodeTypes: ['function_declaration', 'method_declaration', 'func_literal'],
    dataLiteralNodeTypes: ['literal_value'],
    definitionNodeTypes: ['type_spec'],
  },
  {
    grammar: 'rust',
    extensions: ['rs'],
    detectionPattern: /^[ \t]*((pub(\(\w+\))? )?(async |const |unsafe )*fn \w+|use \w+::|impl[ <]|#\[\w+)/gm,
    functionNodeTypes: ['function_item'],
    dataLiteralNodeTypes: ['array_expression'],
    definitionNodeTypes: ['struct_item', 'enum_item', 'trait_item', 'macro_definition'],
  },
  {
    grammar: 'java',
    extensions: ['java'],
    detectionPattern:
      /^(import (static )?[\w.*]+;|package [\w.]+;|[ \t]*(@Override|(public|private|protected) [\w<]))/gm,
    functionNodeTypes: ['method_declaration', 'constructor_declaration', 'lambda_expression'],
    dataLiteralNodeTypes: ['array_initializer'],
    definitionNodeTypes: ['class_declaration', 'interface_declaration', 'enum_declaration', 'record_declaration'],
  },
  {
    // The package has no C grammar, and the C++ grammar parses C.
    grammar: 'cpp',
    extensions: ['c', 'h', 'cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'],
    detectionPattern: /^(# *(include|define|ifn?def) |(static|void|int|typedef|namespace|template)\b)|\bstd::\w+[<(]/gm,
    functionNodeTypes: ['function_definition', 'preproc_function_def'],
    dataLiteralNodeTypes: ['initializer_list'],
    definitionNodeTypes: ['class_specifier', 'struct_specifier', 'enum_specifier'],
  },
];

const SAMPLE_CHARS = 30_000;

export function findLanguageByExtension(path: string): CodeLanguage | undefined {
  const extension = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  return CODE_LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}

/** Returns the language whose `detectionPattern` matches most often, or `undefined` if none matches. */
export function detectLanguage(text: string): CodeLanguage | undefined {
  const sample = text.slice(0, SAMPLE_CHARS);
  const matchCounts = CODE_LANGUAGES.map(({ detectionPattern }) => sample.match(detectionPattern)?.length ?? 0);
  return CODE_LANGUAGES[matchCounts.indexOf(Math.max(1, ...matchCounts))];
}
