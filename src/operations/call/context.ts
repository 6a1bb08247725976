import type { Place, Store } from '../../store/store.ts';
import type { AgentHints } from '../../wake/whereabouts.ts';

/** One call of an operation: who is calling, and where warnings go. */
export interface Call extends AgentHints {
  /** The value of `--as`. */
  as?: string;
  track?: string;
  /** The value of `--owner`. */
  owner?: string;
  /** A person is at a terminal, so the seat defaults to `admin` and git may prompt for a password. */
  atTerminal?: boolean;
  offline?: boolean;
  requireSync?: boolean;
  signal?: AbortSignal;
  warn(text: string): void;
  /** Called when the operation needed the remote, and it was unreachable or refused. */
  onMissedRemote?(): void;
}

export interface Context extends Call {
  store: Store;
}

export type { Place };

export function isCi(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.CI) && !/^(false|0)$/i.test(env.CI ?? '');
}
