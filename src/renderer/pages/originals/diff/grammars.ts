// Loaded on demand, so that the other pages do not wait for it.
import bash from 'refractor/bash';
import { refractor } from 'refractor/core';
import cpp from 'refractor/cpp';
import csharp from 'refractor/csharp';
import css from 'refractor/css';
import diff from 'refractor/diff';
import go from 'refractor/go';
import java from 'refractor/java';
import json from 'refractor/json';
import kotlin from 'refractor/kotlin';
import log from 'refractor/log';
import markdown from 'refractor/markdown';
import php from 'refractor/php';
import python from 'refractor/python';
import ruby from 'refractor/ruby';
import rust from 'refractor/rust';
import sql from 'refractor/sql';
import swift from 'refractor/swift';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import yaml from 'refractor/yaml';

type SyntaxNode = ReturnType<typeof refractor.highlight>['children'][number];

// Each also registers the grammars that it extends: `tsx` brings markup, JavaScript and TypeScript.
// biome-ignore format: a plain list
const GRAMMARS = [bash, cpp, csharp, css, diff, go, java, json, kotlin, log, markdown, php, python, ruby, rust, sql, swift, toml, tsx, yaml];
for (const grammar of GRAMMARS) refractor.register(grammar);
refractor.alias({
  bash: ['zsh'],
  c: ['h'],
  cpp: ['cc', 'cxx', 'hpp'],
  javascript: ['cjs', 'mjs'],
  markup: ['htm', 'vue'],
  rust: ['rs'],
  typescript: ['cts', 'mts'],
});

/** The color group of each Prism token type. Other tokens inherit the color of their parent. */
const TOKEN_TYPES_BY_GROUP = {
  comment: 'comment prolog doctype date time',
  keyword: 'keyword tag important title coord',
  string: 'string attr-value char regex url file-path',
  constant: 'number boolean null constant builtin hash uuid ip-address',
  name: 'property key attr-name function class-name selector',
  inserted: 'inserted',
  deleted: 'deleted error exception',
  warning: 'warning',
};
const CLASS_BY_TOKEN_TYPE = new Map(
  Object.entries(TOKEN_TYPES_BY_GROUP).flatMap(([group, types]) =>
    types.split(' ').map((type) => [type, `syntax-${group}`] as const),
  ),
);

/** Returns the CSS class of each character of `text`. The highlighter's output is only measured, and never rendered. */
export function computeSyntaxClasses(text: string, language: string): string[] {
  const classNames = new Array<string>(text.length).fill('');
  let offset = 0;
  function visitNode(node: SyntaxNode, inheritedClass: string): void {
    if (node.type === 'text') {
      classNames.fill(inheritedClass, offset, offset + node.value.length);
      offset += node.value.length;
    } else if (node.type === 'element') {
      const types = (node.properties.className ?? []) as string[];
      const ownClass = types.map((type) => CLASS_BY_TOKEN_TYPE.get(type)).find(Boolean);
      for (const child of node.children) visitNode(child, ownClass ?? inheritedClass);
    }
  }
  if (refractor.registered(language))
    for (const node of refractor.highlight(text, language).children) visitNode(node, '');
  return classNames;
}
