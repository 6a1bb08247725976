// A hold is a taken task or a reservation. It stands until it is released, or a later hold lists it in `follows`. When
// standing holds clash, every clone picks the same winner: the earliest.
import { isName, type Reader, splitReader } from './names.ts';
import { checkPattern, overlap, patternKey } from './path-patterns.ts';
import { FILE_MARK } from './pattern-parts.ts';

export const LONGEST_RESERVATION_MS = 24 * 60 * 60_000;

/** What is held: a task by its id, a pattern of paths, or a resource by its name. */
export type Thing = `${'task' | 'path' | 'name'}:${string}`;

export interface Hold {
  /** `<record hash>.<index in the record's things>`. */
  id: string;
  thing: Thing;
  holder: Reader;
  date: string;
  /** The code repository that a path is in, since several may share one mailbox. */
  repository: string;
  /** When a reservation expires, in epoch milliseconds. */
  until?: number;
  /** The id of a task hold. The reservation ends when that hold does. */
  during?: string;
  reason?: string;
}

/** The end of a hold, or the cancellation of a request. `succeeded` means replaced by a later hold. */
export interface Ending {
  target: string;
  how: 'released' | 'succeeded' | 'cancelled';
  reason?: string;
}

export function splitThing(thing: Thing): [kind: string, name: string] {
  return [thing.slice(0, 4), thing.slice(5)];
}

export function taskIdOf(thing: Thing): string | undefined {
  return thing.startsWith('task:') ? splitThing(thing)[1] : undefined;
}

export function isThing(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  if (value.startsWith('path:')) return checkPattern(value.slice(5));
  return /^task:[0-9a-v]{16}$/.test(value) || (value.startsWith('name:') && isName(value.slice(5)));
}

/** Formats a thing as a user would type it. */
export function showThing(thing: Thing): string {
  const [, name] = splitThing(thing);
  return name.startsWith(FILE_MARK) ? name.slice(FILE_MARK.length) : name;
}

/** Normalises a thing, so that two spellings of it compare equal. */
export function thingKey(thing: Thing): string {
  const [kind, name] = splitThing(thing);
  return kind === 'path' ? `path:${patternKey(name)}` : thing;
}

/**
 * The path prefix before the first wildcard, in whole segments. Two things can clash only if one's stem is a prefix of
 * the other's, so the index looks holds up by stem.
 */
export function stemOf(thing: Thing): string {
  return /^\w+:(?:[^*?{/]+\/)*/.exec(`${thingKey(thing)}/`)?.[0] ?? '';
}

/** The stem and all its prefixes: `path:`, `path:src/`, `path:src/api/`. */
export function stemsAbove(stem: string): string[] {
  return [...stem.matchAll(/^\w+:|\//g)].map(({ index, 0: end }) => stem.slice(0, index + end.length));
}

/**
 * A repository id is '' when the mailbox is on the code's own remote, and otherwise `<name>@<root commit>`. An empty
 * part matches anything: a shallow clone does not know its root. Forks share both parts.
 */
export function isSameRepository(a: string, b: string): boolean {
  if (!a || !b) return a === b;
  const others = b.split('@');
  return a.split('@').every((part, at) => !part || !others[at] || part === others[at]);
}

/** Two tracks of one seat are different holders, but the seat itself matches any of its tracks. */
export function isSameHolder(a: Reader, b: Reader): boolean {
  return a === b || a === splitReader(b).seat || b === splitReader(a).seat;
}

type Claimed = Pick<Hold, 'thing' | 'repository'>;

export function clash(a: Claimed, b: Claimed): boolean {
  const [[kind, name], [otherKind, otherName]] = [splitThing(a.thing), splitThing(b.thing)];
  if (kind !== 'path' || otherKind !== 'path') return a.thing === b.thing;
  return isSameRepository(a.repository, b.repository) && overlap(name, otherName);
}

/** Whether `a` wins a clash with `b`. Holds clash only after a heal or a merge, or with a wrong clock. */
export function beats(a: Hold, b: Hold): boolean {
  const isRival = taskIdOf(a.thing) !== undefined || !isSameHolder(a.holder, b.holder);
  return isRival && (a.date === b.date ? a.id < b.id : a.date < b.date) && clash(a, b);
}

/** The holds that no other hold in the list beats. */
export function winners(holds: Hold[]): Hold[] {
  const byStem = new Map<string, Hold[]>();
  for (const hold of holds) {
    const stem = stemOf(hold.thing);
    byStem.get(stem)?.push(hold) ?? byStem.set(stem, [hold]);
  }
  const losers = new Set<Hold>();
  for (const [stem, own] of byStem) {
    for (const other of stemsAbove(stem).flatMap((above) => byStem.get(above) ?? [])) {
      for (const hold of own) {
        if (beats(other, hold)) losers.add(hold);
        else if (beats(hold, other)) losers.add(other);
      }
    }
  }
  return holds.filter((hold) => !losers.has(hold));
}
