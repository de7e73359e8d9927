import type { FastifyInstance } from 'fastify';

const NO_LEARNING_HINT = 'Headroom keeps no record of how tools are used.';
const HISTORY_HINT = 'Use /stats, or `headroom savings --json`.';

/** Unsupported routes of Python Headroom, and their alternatives. */
const UNSUPPORTED_ROUTE_HINTS: Record<string, string> = {
  '/v1/retrieve/stats': '`headroom dashboard` lists the originals.',
  '/v1/compress/response': 'Answer retrievals with /v1/retrieve/tool_call.',
  '/v1/feedback*': NO_LEARNING_HINT,
  '/v1/toin/*': NO_LEARNING_HINT,
  '/v1/telemetry*': 'See `headroom telemetry`.',
  '/stats-history': HISTORY_HINT,
  '/stats-lifetime': HISTORY_HINT,
  '/stats/reset': HISTORY_HINT,
  '/transformations/feed': '`headroom dashboard` shows each request.',
  '/subscription-window': '`headroom dashboard` shows the quota windows.',
  '/quota': '`headroom dashboard` shows the quota windows.',
  '/cache/clear': 'Responses are never cached.',
  '/admin/runtime-env': 'Use `headroom config set`.',
  '/debug/*': 'Use `headroom doctor`.',
};

/** Registers Python Headroom's routes, which would otherwise be forwarded to a provider. */
export async function registerCompatRoutes(app: FastifyInstance): Promise<void> {
  for (const path of ['/livez', '/readyz']) app.get(path, async () => ({ status: 'healthy', ready: true }));
  for (const [path, hint] of Object.entries(UNSUPPORTED_ROUTE_HINTS)) {
    const message = `This Headroom does not have ${path}. ${hint}`;
    const errorBody = { error: { type: 'not_supported', message }, detail: message };
    // Responds before Fastify parses the body: the Python client declares JSON but sends no body.
    app.all(path, { onRequest: async (_request, reply) => reply.code(501).send(errorBody) }, () => {});
  }
}
