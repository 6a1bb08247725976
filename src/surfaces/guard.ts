import type { Harness } from '../harnesses/harness.ts';
import { guardEdit } from '../operations/agents/guard.ts';
import type { Call, Place } from '../operations/call/context.ts';
import { openStoreIfAny } from '../operations/call/open.ts';

/** How long the guard waits for a locked database before it allows the edit. */
const LOCK_TIMEOUT_MS = 500;

/** Returns the JSON that makes the harness block the edit, or undefined to allow it. Any error allows it. */
export async function answerGuard(
  place: Place,
  call: Pick<Call, 'as' | 'track'>,
  { name, hooks }: Harness,
  payload: Record<string, unknown>,
): Promise<string | undefined> {
  try {
    const edit = hooks?.guard.read(payload, place.env);
    if (!edit?.paths.length) return undefined;
    const store = openStoreIfAny({ cwd: edit.cwd ?? place.cwd, env: place.env, timeoutMs: LOCK_TIMEOUT_MS });
    if (!store) return undefined;
    const hints = { startedByHarness: true, harness: name, session: edit.session };
    const text = await guardEdit({ as: call.as, track: call.track, ...hints, store, warn: () => {} }, edit);
    return text ? JSON.stringify(hooks?.guard.refuse(text)) : undefined;
  } catch {
    return undefined;
  }
}
