/** A key that is missing from `labels` is displayed unchanged. */
const createLabelFormatter =
  (labels: Record<string, string>) =>
  (key: string): string =>
    (Object.hasOwn(labels, key) && labels[key]) || key;

export const formatAgentName = createLabelFormatter({
  aider: 'Aider',
  claude: 'Claude Code',
  cline: 'Cline',
  codex: 'Codex',
  copilot: 'Copilot CLI',
  cursor: 'Cursor',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
});

export const formatProviderName = createLabelFormatter({
  claude: 'Claude',
  codex: 'Codex',
  copilot: 'Copilot',
  gemini: 'Gemini',
});

/** Stands for the empty project name in a filter, since a URL omits empty values. */
export const NO_PROJECT = '(none)';
export const formatProjectName = createLabelFormatter({ '': 'No project', [NO_PROJECT]: 'No project' });

export const formatContentKind = createLabelFormatter({
  read: 'File reads',
  search: 'Searches',
  listing: 'Listings',
  diff: 'Diffs',
  git: 'Git history',
  build: 'Builds and tests',
  log: 'Logs',
  json: 'JSON',
  table: 'Tables',
  html: 'Web pages',
  prose: 'Prose',
  code: 'Code outlines',
  text: 'Other text',
  image: 'Images',
});

export const formatSkipReason = createLabelFormatter({
  small: 'Below the minimum size',
  'no-gain': 'No safe compression',
  marked: 'Already compressed',
  retrieved: 'Retrieval result',
  repeated: 'Repeated tool call',
  'backed-off': 'This kind was retrieved too often',
  'never-touch': 'Excluded tool',
  'needed-whole': 'An image needed at full size',
  unreadable: 'A damaged or very large image',
  'sent-before': 'First sent without Headroom',
  paused: 'Paused',
  observing: 'Observing',
  'store-failed': 'The store could not be written',
  failed: 'An error in Headroom',
});

export const formatMissCause = createLabelFormatter({
  expired: 'The cache expired',
  model: 'The model changed',
  tools: 'The tools changed',
  system: 'The agent changed the system prompt',
  history: 'The agent changed an earlier message',
  headroom: 'Headroom changed an earlier message',
  unknown: 'No cause seen',
});

/** Replaces a label or a title that the user has deleted. */
export const DELETED_LABEL = '(deleted)';

export const formatConversationTitle = createLabelFormatter({
  '': 'Untitled conversation',
  [DELETED_LABEL]: 'Title deleted',
});

/** Removes the backticks that a tool call's label has for the model. */
export const formatCallLabel = (label: string): string => label.replace(/^`(.*)`$/, '$1');

export const AGENT_STATE_LABELS = {
  off: 'Off',
  routed: 'Routed',
  waiting: 'Waiting for its first request',
  'not-routed': 'Not routed',
  failing: 'Failing',
};
