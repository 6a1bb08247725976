import type { Schema } from '../database-file.ts';

/** State that exists only in this clone. It cannot be rebuilt from the branch, so it is separate from the index. */
export const STATE_SCHEMA: Schema = {
  version: 2,
  flushes: true,
  migrations: {
    // With no earlier state, queued mail may already have been pushed. See offers.ts.
    0: `INSERT OR REPLACE INTO facts VALUES ('sharedBefore', ${Number.MAX_SAFE_INTEGER})`,
    1: `UPDATE OR REPLACE facts SET name = 'sharedBefore' WHERE name = 'stateSince';
      DELETE FROM facts WHERE name IN ('fetched', 'pushDue', 'liveUntil')`,
  },
  sql: `
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS local_seats (seat TEXT PRIMARY KEY, ephemeral_in TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS occupants (id TEXT PRIMARY KEY, occupant TEXT);
    CREATE TABLE IF NOT EXISTS seen (id TEXT, reader TEXT, at TEXT, PRIMARY KEY (id, reader)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS offered (id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS shared (id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS rings (token TEXT PRIMARY KEY, reader TEXT, state TEXT, changed INT, ring TEXT);
    CREATE INDEX IF NOT EXISTS rings_state ON rings (state, reader);
    CREATE INDEX IF NOT EXISTS rings_changed ON rings (changed);
    CREATE TABLE IF NOT EXISTS ring_messages (id TEXT, reader TEXT, token TEXT, PRIMARY KEY (id, reader));
    CREATE INDEX IF NOT EXISTS ring_messages_token ON ring_messages (token)`,
};
