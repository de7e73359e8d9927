import type { CompletionSpec } from './specs.ts';

// Each script finds the command typed so far, then matches "COMMAND:PREVIOUS WORD:CURRENT WORD" against the cases.

interface CompletionCase {
  pattern: string;
  candidates: string;
}

const buildCases = (specs: CompletionSpec[]): CompletionCase[] =>
  specs
    .flatMap(({ command, operands, flags, values }) => [
      ...Object.entries(values).map(([flag, words]) => ({ pattern: `${command}:${flag}:*`, words })),
      { pattern: `${command}:*:-*`, words: flags },
      { pattern: `${command}:*`, words: operands },
    ])
    .map(({ pattern, words }) => ({ pattern, candidates: words.join(' ') }));

const quoteCommandNames = (specs: CompletionSpec[]): string[] => specs.map(({ command }) => `'${command}'`);

/** A bash and zsh function that takes the words between `headroom` and the cursor, and sets `candidates`. */
const buildLookupFunction = (specs: CompletionSpec[]): string => `_headroom_candidates() {
  local at=headroom previous=
  while [ $# -gt 1 ]; do
    [ "$1" = -- ] && return
    case "$at $1" in ${quoteCommandNames(specs).join('|')}) at="$at $1" ;; esac
    previous=$1
    shift
  done
  case "$at:$previous:$1" in
${buildCases(specs)
  .map(({ pattern, candidates }) => `    ${pattern.replaceAll(' ', '\\ ')}) candidates='${candidates}' ;;`)
  .join('\n')}
  esac
}`;

const buildBashCompletion = (specs: CompletionSpec[]): string => `${buildLookupFunction(specs)}
_headroom() {
  local candidates=
  _headroom_candidates "\${COMP_WORDS[@]:1:COMP_CWORD}"
  COMPREPLY=($(compgen -W "$candidates" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _headroom headroom`;

const buildZshCompletion = (specs: CompletionSpec[]): string => `${buildLookupFunction(specs)}
_headroom() {
  local candidates=
  _headroom_candidates "\${(@)words[2,CURRENT]}"
  compadd -- \${=candidates} || _files
}
compdef _headroom headroom`;

const buildFishCompletion = (specs: CompletionSpec[]): string => `function __headroom_candidates
  set -l typed (commandline -opc)
  set -l current (commandline -ct)
  set -l at headroom
  contains -- -- $typed; and return 1
  for word in $typed[2..]
    contains -- "$at $word" ${quoteCommandNames(specs).join(' ')}; and set at "$at $word"
  end
  switch "$at:$typed[-1]:$current"
${buildCases(specs)
  .map(({ pattern, candidates }) => `    case '${pattern}'; string join \\n -- ${candidates} ''`)
  .join('\n')}
  end
end
complete -c headroom -f -n '__headroom_candidates > /dev/null' -a '(__headroom_candidates)'`;

export const SCRIPT_BUILDERS = { bash: buildBashCompletion, zsh: buildZshCompletion, fish: buildFishCompletion };
