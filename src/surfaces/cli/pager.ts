import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Runs a pager as git would, and returns when the person has left it. */
export async function page(pager: string, env: NodeJS.ProcessEnv, text: AsyncIterable<string>): Promise<void> {
  const child = spawn(pager, { shell: true, env: { LESS: 'FRX', ...env }, stdio: ['pipe', 'inherit', 'inherit'] });
  const closed = once(child, 'close');
  // Ignore Ctrl-C, which is meant for the pager. If we exited, the pager would be left holding the terminal.
  process.on('SIGINT', () => {});
  child.stdin.on('error', () => {});
  try {
    for await (const chunk of text) if (await new Promise((failed) => child.stdin.write(chunk, failed))) break;
  } finally {
    child.stdin.end();
    await closed;
  }
}
