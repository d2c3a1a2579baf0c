// Lets a test drive `diffproof mcp` through the official SDK's client.
// Each line of input is a call, or {} for the list of tools. Each line of output is the answer.
import { createInterface } from 'node:readline';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const client = new Client({ name: 'sdk-client', version: '1.0.0' });
await client.connect(new StdioClientTransport({ command: 'diffproof', args: ['mcp'], env: process.env }));

/**
 * @param {{ name?: string, arguments?: Record<string, unknown> }} call
 * @returns {Promise<object>}
 */
async function answer({ name, arguments: given }) {
  if (name === undefined) return { ...(await client.listTools()), instructions: client.getInstructions() };
  const progress = [];
  const options = { timeout: 300_000, onprogress: ({ message }) => progress.push(message) };
  return { ...(await client.callTool({ name, arguments: given }, options)), progress };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line))));
}
await client.close();
