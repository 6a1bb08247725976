import type { Reader } from '../../mail/names.ts';
import type { StateRecord } from '../../mail/records.ts';
import { type Database, parseRow } from '../database.ts';
import { CURRENT } from './read-roster.ts';

/** What the latest `state` record of a seat or track says. */
export interface PublishedState extends Pick<StateRecord, 'state' | 'clone' | 'codeBranch'> {
  /** When the state began, and when it was written, in milliseconds. */
  since: number;
  at: number;
}

/** The latest state of each current seat and track. `of` limits it to one machine, or to one seat and its tracks. */
export function publishedStates(index: Database, of = ''): Map<Reader, PublishedState> {
  // For a machine, start from the index of current rows: it may have had very many seats.
  const readers = of.includes('/')
    ? "subject BETWEEN ?1 AND ?1 || '$' AND NOT (ended OR expired)"
    : `${CURRENT} AND substr(subject, 1, length(?1)) = ?1`;
  const query = `SELECT '[' || group_concat('["' || reader || '",' || state || ']') || ']'
    FROM roster CROSS JOIN states ON reader = subject WHERE ${readers}`;
  return new Map(parseRow<[Reader, PublishedState][]>(index.value<string>(query, of) ?? '[]'));
}

export function latestState(index: Database, reader: Reader): (PublishedState & { counter: number }) | undefined {
  return parseRow(
    index.value<string>("SELECT json_set(state, '$.counter', counter) FROM states WHERE reader = ?", reader),
  );
}
