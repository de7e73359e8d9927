import type { FastifyError, FastifyReply } from 'fastify';
import { type ErrorCode, HeadroomError } from '../../core/errors.ts';

const HTTP_STATUS_BY_ERROR_CODE: Record<ErrorCode, number> = {
  invalid_request: 400,
  settings: 400,
  unauthorized: 401,
  // Not 429, which clients would retry.
  over_budget: 402,
  forbidden: 403,
  not_found: 404,
  too_large: 413,
  store: 503,
  service: 503,
};

export const getHttpStatus = (error: HeadroomError): number => HTTP_STATUS_BY_ERROR_CODE[error.code];

/** Converts an error of a Headroom route to a response. Python Headroom's clients read `detail`. */
export function sendErrorResponse(error: FastifyError | HeadroomError, reply: FastifyReply): FastifyReply {
  const status = error instanceof HeadroomError ? getHttpStatus(error) : (error.statusCode ?? 500);
  const type = error instanceof HeadroomError ? error.code : status < 500 ? 'invalid_request' : 'internal_error';
  return reply.code(status).send({ error: { type, message: error.message }, detail: error.message });
}
