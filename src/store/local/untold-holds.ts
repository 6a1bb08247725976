// A call writes a note before it pushes a hold, and deletes it after reporting the result. A note left by a crash or an
// interrupted push therefore means that a seat may have a hold that it does not know about.
import { isUnusedPid } from '../../system/processes.ts';
import { readStamp } from '../index/meta.ts';
import type { Store } from '../store.ts';
import { hint, hintsStartingWith, type Note } from './notes.ts';

export interface Untold {
  /** The hashes of the hold records that the call proposed. */
  hashes: string[];
  /** The parent of the last proposed commit: the remote's tip, or the local tip for a hold that needs no push. */
  onto?: string;
  at: number;
  /** The process that will report the result. Absent once the call has given up. */
  pid?: number;
}

const PREFIX = 'untold-';
/** After this long, treat the call as ended even if its process, such as a server, is still running. */
const LONGEST_CALL_MS = 5 * 60_000;

export function newUntoldNote(): Note<Untold> {
  return hint(PREFIX + Math.random().toString(36).slice(2));
}

/** While `onto` is still the tip, a push on top of it may have landed without this clone knowing. */
export function isUndecided({ index }: Store, onto: string | undefined): boolean {
  const { tip, base } = readStamp(index);
  return onto === tip || onto === base;
}

/** The notes whose calls have ended. Mistaking a running call for one only causes an extra notice. */
export function abandonedNotes(store: Store): [Note<Untold>, Untold][] {
  return hintsStartingWith<Untold>(store, PREFIX).flatMap((note): [Note<Untold>, Untold][] => {
    const untold = note.get(store) ?? { hashes: [], at: 0 };
    const isUnderWay = untold.pid && Math.abs(Date.now() - untold.at) < LONGEST_CALL_MS && !isUnusedPid(untold.pid);
    return isUnderWay ? [] : [[note, untold]];
  });
}
