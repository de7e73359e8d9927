import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { devDependencies } from '../../package.json';
import { buildMessages } from '../core/library/message-builders.ts';
import { createLogStep } from '../support/conversations.ts';
import { setUpTarballProject } from '../support/tarball.ts';

// The tarball is installed with `--ignore-scripts`.
const { project, run, install } = setUpTarballProject();
const getPackageSpecifier = (name) => `"${name}@${devDependencies[name]}"`;

function findTypeErrors(source, skipLibCheck) {
  writeFileSync(join(project, 'use.ts'), source);
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [], noEmit: true, skipLibCheck };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['use.ts'] }));
  try {
    return run(`node "${resolve('node_modules/typescript/bin/tsc')}"`);
  } catch (error) {
    return error.stdout || error.message;
  }
}

it('does not install Electron, React or a provider SDK', () => {
  const excludedPackages = [
    'electron',
    'react',
    'react-dom',
    'ai',
    'langchain',
    'openai',
    '@google/genai',
    'onnxruntime-node',
  ];
  expect(excludedPackages.filter((name) => existsSync(join(project, 'node_modules', name)))).toEqual([]);
});

it('compresses and retrieves in an empty project', () => {
  const script = `import { compress, retrieve } from 'headroom-ts';
    const { ccrHashes } = await compress(${JSON.stringify(buildMessages('chat', ['Why?', createLogStep(1)]))}, { retrievable: true });
    process.stdout.write(await retrieve(ccrHashes[0]));`;
  expect(run('node --input-type=module', { input: script })).toBe(createLogStep(1).result);
});

it('type-checks without skipLibCheck', () => {
  const source = `import { compress, diskStore, SharedContext } from 'headroom-ts';
    const { messages } = await compress([{ role: 'user', content: 'Hi' }], { store: diskStore('store.db') });
    export const content: string | null = messages[0].content ?? (await new SharedContext().get('a'));
    // @ts-expect-error
    await compress(messages, { level: 'max' });`;
  expect(findTypeErrors(source, false)).toBe('');
});

it("type-checks against each SDK's types", () => {
  install(
    ...['openai', '@anthropic-ai/sdk', '@google/genai', 'ai', '@ai-sdk/openai', 'langchain', '@langchain/core'].map(
      getPackageSpecifier,
    ),
  );
  const source = `import { openai as provider } from '@ai-sdk/openai';
    import Anthropic from '@anthropic-ai/sdk';
    import { GoogleGenAI } from '@google/genai';
    import { generateText } from 'ai';
    import * as anthropic from 'headroom-ts/anthropic';
    import * as gemini from 'headroom-ts/gemini';
    import * as langchain from 'headroom-ts/langchain';
    import * as openai from 'headroom-ts/openai';
    import * as vercel from 'headroom-ts/vercel-ai';
    import { createAgent } from 'langchain';
    import OpenAI from 'openai';

    const [model, max_tokens] = ['any', 1];
    const { chat, responses } = openai.withHeadroom(new OpenAI());
    chat.completions.create({ model, messages: [], tools: [openai.retrieveTool()] });
    chat.completions.runTools({ model, messages: [], tools: [openai.retrieveTool()] });
    responses.create({ model, input: [], tools: [openai.responsesRetrieveTool()] });
    const { messages, beta } = anthropic.withHeadroom(new Anthropic());
    messages.create({ model, max_tokens, messages: [], tools: [anthropic.retrieveTool()] });
    beta.messages.toolRunner({ model, max_tokens, messages: [], tools: [anthropic.retrieveTool()] });
    gemini.withHeadroom(new GoogleGenAI({})).models.generateContent({ model, contents: '', config: { tools: [gemini.retrieveTool()] } });
    generateText({ model: vercel.withHeadroom(provider(model)), tools: vercel.headroomTools(), prompt: '' });
    createAgent({ model, middleware: [langchain.headroomMiddleware()] });`;
  expect(findTypeErrors(source, true)).toBe('');
});
