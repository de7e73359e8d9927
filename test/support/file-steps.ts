/** Generates source with edge cases: tabs, trailing spaces, blank lines, and text like line numbers and markers. */
export function generateSourceLines(seed, functionCount = 12, ending = '') {
  return Array.from({ length: functionCount }, (_, index) => [
    `export function step${seed}_${index}(input: Input): Output {`,
    `\tconst total = measure(input, ${seed * 100 + index});  `,
    index % 5 === 3 ? `${index}\ta line that looks numbered` : `\t// 合计 for case ${index} of ${seed} 🙂`,
    `\tif (total > LIMIT_${index}) throw new RangeError('too large: «${index}»');`,
    '\treturn finish(total);',
    '}',
    '',
  ])
    .flat()
    .map((line) => line + ending);
}

const createLineNumberer = (formatLine) => (lines, from) =>
  lines.map((line, index) => formatLine(from + index, line)).join('\n');
const numberWithTabs = createLineNumberer((number, line) => `${number}\t${line}`);
const numberWithArrows = createLineNumberer((number, line) => `${String(number).padStart(6)}→${line}`);
const numberWithPadding = createLineNumberer((number, line) => `${String(number).padStart(6)}\t${line}`);
const numberWithColons = createLineNumberer((number, line) => `${number}: ${line}`);
const joinLines = (lines) => `${lines.join('\n')}\n`;
const createToolStep = (name, path, from, result, numbered) => ({
  name,
  input: { file_path: path, offset: from },
  result,
  numbered,
});
const createShellStep = (command, result, numbered) => ({ name: 'Bash', input: { command }, result, numbered });

/** For each read tool, creates the conversation step that reads `lines`, starting at line number `from`. */
export const READ_STEP_FACTORIES = {
  'Read with tabs': (path, lines, from) => createToolStep('Read', path, from, numberWithTabs(lines, from), true),
  'Read with arrows': (path, lines, from) => createToolStep('Read', path, from, numberWithArrows(lines, from), true),
  "OpenCode's read": (path, lines, from) =>
    createToolStep(
      'read',
      path,
      from,
      `<path>${path}</path>\n<type>file</type>\n<content>\n${numberWithColons(lines, from)}\n\n(End of file - total 9 lines)\n</content>`,
      true,
    ),
  view: (path, lines, from) => createToolStep('view', path, from, joinLines(lines)),
  cat: (path, lines) => createShellStep(`cat ${path}`, joinLines(lines)),
  'sed -n': (path, lines, from) =>
    createShellStep(`sed -n '${from},${from + lines.length - 1}p' ${path}`, joinLines(lines)),
  nl: (path, lines, from) =>
    createShellStep(`nl -ba ${path} | tail -n +${from}`, `${numberWithPadding(lines, from)}\n`, true),
  'git show': (path, lines) => createShellStep(`git show HEAD:${path}`, joinLines(lines)),
};

export const createWriteStep = (path, lines) => ({
  name: 'Write',
  input: { file_path: path, content: joinLines(lines) },
  result: 'Written.',
});

export const createPatchStep = (path, lines) => ({
  name: 'apply_patch',
  input: {
    input: `*** Begin Patch\n*** Add File: ${path}\n${joinLines(lines.map((line) => `+${line}`))}*** End Patch`,
  },
  result: 'Success.',
});

export const createDiffStep = (path, lines) =>
  createShellStep(
    `git diff ${path}`,
    joinLines([`--- /dev/null`, `+++ b/${path}`, `@@ -0,0 +1,${lines.length} @@`, ...lines.map((line) => `+${line}`)]),
  );

export const createEditStep = (path, added, lines, from) => ({
  name: 'Edit',
  input: { file_path: path, old_string: 'x', new_string: added.join('\n') },
  result: `The file ${path} has been updated. Here's the result of running \`cat -n\` on a snippet:\n${numberWithArrows(lines, from)}`,
  numbered: true,
});
