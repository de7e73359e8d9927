import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { HeadroomError } from '../../core/errors.ts';
import { isRecord, tryParseJson } from '../../core/util/json.ts';
import type { EvalCase } from './types.ts';

const answerSchema = z.union([z.string().trim().min(1), z.number()]);
const callSchema = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).default({}) });

const caseLineSchema = z.object({
  question: z.string(),
  context: z.union([z.string(), z.array(z.unknown()), z.looseObject({})], 'expected a text or JSON'),
  answer: z.union(
    [answerSchema, z.array(answerSchema).min(1), callSchema],
    'expected a text, a number, a list of those, or a call',
  ),
  source: callSchema.default({ name: 'lookup', arguments: {} }),
  tools: z
    .array(z.object({ name: z.string(), description: z.string().optional(), parameters: z.looseObject({}).optional() }))
    .optional(),
});

const questionSchema = z.object({ question: z.string(), answers: z.array(z.object({ text: z.string() })) });
const paragraphSchema = z.object({ context: z.string(), qas: z.array(questionSchema) });
const squadSchema = z.object({
  data: z.array(z.object({ title: z.string().optional(), paragraphs: z.array(paragraphSchema) })),
});

/** Reads the cases in a SQuAD file or a JSON Lines file. */
export function readEvalCases(path: string): EvalCase[] {
  const text = new TextDecoder().decode(readFileSync(path));
  const document = tryParseJson(text);
  const cases =
    isRecord(document) && 'data' in document
      ? convertSquadCases(validateCaseData(squadSchema, document, path))
      : text
          .split('\n')
          .flatMap((json, index) =>
            json.trim() ? toEvalCase(validateCaseData(caseLineSchema, tryParseJson(json), `${path}:${index + 1}`)) : [],
          );
  if (cases.length === 0) throw new HeadroomError('invalid_request', `${path} contains no question with an answer.`);
  return cases;
}

function validateCaseData<Shape>(schema: z.ZodType<Shape>, value: unknown, location: string): Shape {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const reason = value === undefined ? 'not JSON' : `${issue?.path.join('.') || 'the line'}: ${issue?.message}`;
  throw new HeadroomError('invalid_request', `${location}: ${reason}.`);
}

const toEvalCase = ({ question, context, answer, source, tools }: z.output<typeof caseLineSchema>): EvalCase => ({
  question,
  context: typeof context === 'string' ? context : JSON.stringify(context),
  call: { name: source.name, input: source.arguments },
  expected: typeof answer === 'object' ? answer : [answer],
  tools,
});

/** Uses the entire article as each question's context, like a fetched page. One paragraph is too short to compress. */
function convertSquadCases({ data }: z.output<typeof squadSchema>): EvalCase[] {
  return data.flatMap(({ title, paragraphs }) => {
    const context = paragraphs.map((paragraph) => paragraph.context).join('\n\n');
    const call = { name: 'web_fetch', input: { title } };
    const answerable = paragraphs.flatMap(({ qas }) => qas).filter(({ answers }) => answers.length > 0);
    return answerable.map(({ question, answers }) => ({
      question,
      context,
      call,
      expected: answers.map(({ text }) => text),
    }));
  });
}
