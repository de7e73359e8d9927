import type { ToolAction } from './types.ts';

/** Each agent adds its own prefix to MCP tool names, so this name is matched as a suffix. */
export const RETRIEVE_TOOL_NAME = 'headroom_retrieve';

/** Matched in order against a tool's name in snake case. MCP names arrive prefixed, hence `(^|_)`. */
export const TOOL_ACTIONS: [ToolAction, RegExp][] = [
  ['retrieve', /headroom_(retrieve|compress)$/],
  [
    'instruct',
    /^(skill|activate_skill|task|agent|subagent|(read|wait|spawn|close)_agent|todo_?(read|write)|(exit|enter)_plan_mode|update_plan|ask_user\w*|question|request_user_input|tool_search)$/,
  ],
  ['instruct', /(^|_)memory_(search|list|save|update)$/],
  ['edit', /^(edit|multi_?edit|notebook_edit|write|create|replace|apply_patch|patch)$|(^|_)(write|edit)_file$/],
  [
    'read',
    /^(read|view|open|cat|notebook_read)$|(^|_)((read|view|open)(_text|_many|_multiple)?_files?|get_file_contents?)$/,
  ],
  ['search', /^(grep|rg|grep_search|search_file_content|ripgrep)$|(^|_)search_(files|for_pattern)$/],
  ['list', /^(glob|ls|list|find|list_dir|list_files)$|(^|_)(list_directory|directory_tree)$/],
  ['diff', /(^|_)diff$/],
  ['history', /(^|_)git_(log|reflog|branch)$/],
  ['build', /(^|_)(job|build|run)_logs?$/],
  ['log', /(^|_)logs?$/],
  ['fetch', /(^|_)(web_?)?fetch$/],
  ['run', /^(write_stdin|bash_output|read_bash|shell_output)$/],
];

/** Tools that read or edit depending on their `command` argument, like Anthropic's text editor. */
export const EDITOR_TOOL = /^(str_replace_editor|str_replace_based_edit_tool|text_editor|file_editor)$/;

export const COMMAND_KEYS = ['command', 'cmd', 'commands'];
export const PATH_KEYS = [
  'file_path',
  'filePath',
  'path',
  'absolute_path',
  'target_file',
  'filename',
  'notebook_path',
  'relative_path',
  'file',
  'fileName',
  'file_name',
  'uri',
];
export const RANGE_KEYS = ['offset', 'limit', 'view_range', 'start_line', 'end_line', 'head_limit', 'tail'];

/** An MCP gateway exposes one tool, whose arguments contain the name and input of the actual tool. */
export const INNER_NAME_KEYS = ['tool_name', 'toolName', 'tool'];
export const INNER_INPUT_KEYS = ['arguments', 'params', 'parameters', 'args', 'input'];
