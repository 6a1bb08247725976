// The entry point of the guard's bundle. It runs before every edit, so it loads no flag parser and no Node streams.
import { readSync } from 'node:fs';
import { HARNESSES } from '../../harnesses/all.ts';
import { parsePayload } from '../../harnesses/hook-json.ts';
import { errnoOf } from '../../system/files.ts';
import { block } from '../../system/pause.ts';
import { answerGuard } from '../guard.ts';
import { isTerminal, STDIN, STDOUT, write } from './streams.ts';

const MAX_EMPTY_READS = 500;

function readStdin(): Buffer {
  const chunks: Buffer[] = [];
  for (let emptyReads = 0; emptyReads < MAX_EMPTY_READS; ) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(STDIN, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      if (errnoOf(error) !== 'EAGAIN') throw error;
      emptyReads++;
      block(1);
    }
  }
  return Buffer.concat(chunks);
}

/** start.ts has checked that the arguments are `hook --harness <name> --event <event> [--as <seat>]`, in that order. */
export async function main([, , name, , , , as]: string[]): Promise<number> {
  try {
    const harness = Object.values(HARNESSES).find((known) => known.name === name);
    if (!harness || isTerminal(STDIN)) return 0;
    const answer = await answerGuard({ cwd: '.', env: process.env }, { as }, harness, parsePayload(readStdin()));
    if (answer) write(STDOUT, `${answer}\n`);
  } catch {
    // Exit 0 on any error: some harnesses block the edit when a hook fails.
  }
  return 0;
}
