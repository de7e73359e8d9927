export const OPENCODE_HEADERS = { 'user-agent': 'opencode/1.19.5', 'x-api-key': 'sk-ant-made-up' };

const NOUNS = ['issue', 'project', 'comment', 'label', 'milestone', 'release', 'team', 'invoice', 'ticket', 'page'];
const VERBS = ['create', 'update', 'archive', 'restore', 'assign', 'export', 'share', 'watch', 'merge', 'count'];

/** 100 tools of an issue tracker, as its MCP server would list them. */
export const TRACKER_TOOLS = NOUNS.flatMap((noun) =>
  VERBS.map((verb) => ({
    name: `${verb}_${noun}`,
    description: `Use this to ${verb} one ${noun} in the tracker. The caller needs access to the workspace that holds the ${noun}. Returns the ${noun} with its id, its state and the time of its last change.`,
    inputSchema: {
      type: 'object',
      properties: {
        id: { type: 'string', description: `The id of the ${noun}, as the tracker shows it in the address bar.` },
        workspace: {
          type: 'string',
          description: 'The short name of the workspace. The default is the last one used.',
        },
        notify: { type: 'boolean', description: `Whether everyone who watches the ${noun} is told.` },
        fields: { type: 'array', items: { type: 'string' }, description: 'The fields to return. The default is all.' },
      },
      required: ['id'],
    },
  })),
);

/** Returns deterministic samplers: uniform on [0, 1), and log-normal. */
export function createSeededDistributions(seed) {
  let state = seed;
  const sampleUniform = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const sampleLogNormal = (median, sigma) =>
    median * Math.exp(sigma * Math.sqrt(-2 * Math.log(sampleUniform())) * Math.cos(2 * Math.PI * sampleUniform()));
  return { sampleUniform, sampleLogNormal };
}
