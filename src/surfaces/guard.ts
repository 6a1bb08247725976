import type { Harness } from '../harnesses/harness.ts';
import { guardEdit } from '../operations/agents/guard.ts';
import type { Call, Place } from '../operations/call/context.ts';
import { openStoreIfAny } from '../operations/call/open.ts';

/** An edit waits this long for a database that is being written. */
const PATIENCE_MS = 500;

/** The harness's JSON that stops an edit, or nothing. Any failure lets the edit go. */
export async function answerGuard(
  place: Place,
  call: Pick<Call, 'as' | 'track'>,
  { name, hooks }: Harness,
  payload: Record<string, unknown>,
): Promise<string | undefined> {
  try {
    const edit = hooks?.guard.read(payload, place.env);
    if (!edit?.paths.length) return undefined;
    const store = openStoreIfAny({ cwd: edit.cwd ?? place.cwd, env: place.env, patienceMs: PATIENCE_MS });
    if (!store) return undefined;
    const hints = { startedByHarness: true, harness: name, session: edit.session };
    const text = await guardEdit({ as: call.as, track: call.track, ...hints, store, warn: () => {} }, edit);
    return text ? JSON.stringify(hooks?.guard.refuse(text)) : undefined;
  } catch {
    return undefined;
  }
}
