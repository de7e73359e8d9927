import { Document, type DocumentInterface } from '@langchain/core/documents';
import { BaseDocumentCompressor } from '@langchain/core/retrievers/document_compressors';
import { type StructuredToolInterface, tool } from '@langchain/core/tools';
import { type AgentMiddleware, createMiddleware } from 'langchain';
import { parseToolDeclarations } from '../../wire/content.ts';
import { compressText } from '../compress-text.ts';
import { createRetrieveTool } from '../retrieve-tool.ts';
import type { CompressOptions, StoreOption } from '../types.ts';
import { type AdapterOptions, compressRequestMessages } from './compress-request.ts';

export type { AdapterOptions };

export function retrieveTool(options?: StoreOption): StructuredToolInterface {
  const { name, description, parameters, run } = createRetrieveTool(options);
  return tool(run, { name, description, schema: parameters });
}

/**
 * Adds the retrieve tool, and compresses the tool results in each model call. The agent's state is not modified.
 *
 * @example
 * createAgent({ model, tools, middleware: [headroomMiddleware()] });
 */
export function headroomMiddleware(options: AdapterOptions = {}): AgentMiddleware {
  return createMiddleware({
    name: 'Headroom',
    tools: options.level === 'lossless' ? [] : [retrieveTool(options)],
    wrapModelCall: async (request, handler) =>
      handler({
        ...request,
        messages: await compressRequestMessages(
          { tools: parseToolDeclarations(request.tools) },
          request.messages,
          options,
        ),
      }),
  });
}

type DocumentOptions = Pick<CompressOptions, 'level' | 'retrievable' | 'store'>;

/** Compresses documents for a query. Text is omitted only with `retrievable`, which requires `retrieveTool`. */
export class HeadroomDocumentCompressor extends BaseDocumentCompressor {
  readonly #options: DocumentOptions;

  constructor(options: DocumentOptions = {}) {
    super();
    this.#options = options;
  }

  compressDocuments(documents: DocumentInterface[], query: string): Promise<DocumentInterface[]> {
    const { level, retrievable, store } = this.#options;
    // Classify the passage as a fetched page: it is read for an answer, and no edit will quote it.
    const call = { name: 'fetch', input: {} };
    return Promise.all(
      documents.map(async (document) => {
        const { id, pageContent, metadata } = document;
        const { text, hash } = await compressText(pageContent, {
          query,
          call,
          store,
          level: retrievable ? level : 'lossless',
        });
        return hash ? new Document({ id, pageContent: text, metadata: { ...metadata, headroomHash: hash } }) : document;
      }),
    );
  }
}
