import { type LogEntry, readLog, streamLog } from '../../store/branch/git-log.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';

export async function* logText(context: Context, gitArguments: string[]): AsyncGenerator<string> {
  await fetchBeforeRead(context);
  yield* streamLog(context.store, gitArguments);
}

export async function listLog(context: Context, gitArguments: string[]): Promise<{ commits: LogEntry[] }> {
  await fetchBeforeRead(context);
  return { commits: readLog(context.store, gitArguments) };
}
