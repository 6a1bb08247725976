import { execFile } from 'node:child_process';
import { HARNESSES } from '../harnesses/all.ts';
import { type Occupant, updateOccupant } from '../store/local/occupants.ts';
import type { Ring } from '../store/local/rings.ts';
import { advance } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';

const QUEUE_TIMEOUT_MS = 20_000;

/**
 * Sends the line through the harness's own queue, which needs no pane and keeps any draft. The ring must be `typing`.
 */
export async function queueLine(
  store: Store,
  ring: Ring,
  occupant: Occupant,
  session: string,
  line: string,
): Promise<void> {
  const { command = '', queueArguments } = HARNESSES[occupant.harness];
  const options = { env: occupant.queueEnv, cwd: store.repository.top, timeout: QUEUE_TIMEOUT_MS };
  const failure = await new Promise<{ killed?: boolean } | null>((resolve) => {
    execFile(command, queueArguments?.(session, line), options, resolve).stdin?.end();
  });
  if (!failure) {
    advance(store, ring, 'submit');
  } else if (failure.killed) {
    advance(store, ring, 'doubt', { reason: `\`${command} queue\` did not finish` });
  } else {
    // Nothing was queued, so fall back to typing. The next hook sets `queueEnv` again.
    updateOccupant(store, occupant.id, { queueEnv: null });
    advance(store, ring, 'abort', { reason: `\`${command} queue\` failed` });
  }
}
