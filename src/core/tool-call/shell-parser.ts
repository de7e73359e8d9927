/** One program with its arguments, quotes removed. */
export type ShellStage = string[];
/** Stages joined by `|`. */
export type ShellPipeline = ShellStage[];

const HEREDOC = /<<-?\s*(['"]?)(\w+)\b\1([^\n]*)\n[\s\S]*?\n[ \t]*\2(?=\n|$)/g;
const TOKEN =
  /(?<redirect>(?:\d|&)?>>?(?:&\d|\s*[^\s;|&)]+)|<(?=[\s\w]))|(?<separator>&&|\|\||[;\n&()])|(?<pipe>\|&?)|(?<comment>#[^\n]*)|(?<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|\\.|[^\s;|&()<>'"\\])+)/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const WRITES_STDOUT_TO_FILE = /^(1|&)?>>?\s*[^&\s]/;

const unquoteWord = (word: string): string =>
  word.replace(
    QUOTED,
    (_, singleQuoted, doubleQuoted, escaped) => singleQuoted ?? doubleQuoted?.replace(/\\(["\\$`])/g, '$1') ?? escaped,
  );

/** Returns the pipelines of `command` whose output is not redirected. It parses only the syntax needed for routing. */
export function parseShellCommand(command: string): ShellPipeline[] {
  const pipelines: ShellPipeline[] = [];
  let pipeline: ShellPipeline = [];
  let stage: ShellStage = [];
  let isRedirected = false;
  for (const { groups = {} } of `${command.replace(HEREDOC, '$3').replaceAll('\\\n', ' ')}\n`.matchAll(TOKEN)) {
    if (groups.word) stage.push(unquoteWord(groups.word));
    if (groups.redirect) isRedirected ||= WRITES_STDOUT_TO_FILE.test(groups.redirect);
    if (!groups.pipe && !groups.separator) continue;
    if (stage.length > 0) pipeline.push(stage);
    stage = [];
    if (groups.pipe) continue;
    if (pipeline.length > 0 && !isRedirected) pipelines.push(pipeline);
    pipeline = [];
    isRedirected = false;
  }
  return pipelines;
}
