import type { Reader } from '../../mail/names.ts';
import { someNames } from '../../mail/some-names.ts';
import { isoTime } from '../../mail/text.ts';
import { relativeTime } from '../../mail/times.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../call/context.ts';
import { showHolder } from '../teamwork/task-view.ts';
import { readStates, stateOfReader } from './seat-states.ts';

const WORDS = {
  ended: ['has ended', 'have ended', 'Mail waits until an agent takes the seat again.'],
  blocked: ['is blocked', 'are blocked', 'A person has to answer a dialog first.'],
} as const;

/** One warning for the readers whose agents have ended, and one for those that are blocked. */
function describeAbsent(store: Store, readers: Reader[]): string[] {
  const [only, ...others] = new Set(readers);
  if (!only) return [];
  const states = others.length > 0 ? readStates(store) : undefined;
  const agents = [only, ...others].map((reader) => ({ reader, ...stateOfReader(store, reader, states) }));
  return Object.entries(WORDS).flatMap(([which, [one, many, meaning]]) => {
    const absent = agents.filter(({ state }) => state === which);
    const names = absent.map(
      ({ reader, since = 0 }) => `${showHolder(store, reader)} (${relativeTime(isoTime(since), Date.now())})`,
    );
    return absent.length > 0 ? `${someNames(names)} ${absent.length === 1 ? one : many}. ${meaning}` : [];
  });
}

export function warnOfAbsent({ store, warn }: Context, readers: Reader[]): void {
  for (const sentence of describeAbsent(store, readers)) warn(sentence);
}

/**
 * The readers that the sender depends on. For an open task that is none, unless its whole pool has ended or is blocked.
 */
export function waitedOn(store: Store, { id, task }: StoredMessage, readers: Reader[]): Reader[] {
  if (!task || getTask(store.index, id)?.state !== 'open') return readers;
  const states = readStates(store);
  return readers.every((reader) => (stateOfReader(store, reader, states)?.state ?? '') in WORDS) ? readers : [];
}

/** Returns a function like `warnOfAbsent` that warns of a reader only when its state has changed. */
export function absenceWatcher(context: Context): (readers: Reader[]) => void {
  const { store } = context;
  let told = new Map<Reader, string | undefined>();
  return (readers) => {
    const states = readStates(store);
    const now = new Map(readers.map((reader) => [reader, stateOfReader(store, reader, states)?.state]));
    warnOfAbsent(
      context,
      readers.filter((reader) => now.get(reader) !== told.get(reader)),
    );
    told = now;
  };
}
