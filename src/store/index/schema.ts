import type { Schema } from '../database-file.ts';
import { WORDS_TABLE } from './search-words.ts';

/** The row of `counts` that covers every message. */
export const EVERY_MESSAGE = '*';

/**
 * A cache of the branch. The version is part of the file's name, so releases never read each other's.
 *
 * Columns that recur:
 * - `n`: a message's arrival number in this build of the index
 * - `came`: a record's date in milliseconds, corrected by `believableDates`
 * - `sort`: `came`, raised if necessary to follow the parent message
 * - `addressed`: the mail was sent to this reader, and not inherited from its seat or a linked owner
 *
 * `seat BETWEEN x || '/' AND x || '0'` selects a machine's seats, and `reader BETWEEN x AND x || '$'` a seat and its
 * tracks. These work because `0` follows `/` in ASCII, and `$` follows `#`.
 */
export const INDEX_SCHEMA: Schema = {
  version: 2,
  flushes: false,
  sql: `
    CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    INSERT INTO meta VALUES ('epoch', hex(randomblob(8)));

    -- The records, as commits added them.
    CREATE TABLE records (hash TEXT PRIMARY KEY, seat TEXT, came INT, automatic INT, path TEXT) WITHOUT ROWID;
    CREATE TABLE typed (path TEXT, blob TEXT, recipients TEXT, PRIMARY KEY (path, blob)) WITHOUT ROWID;
    CREATE TABLE outbox (path TEXT, blob TEXT, id TEXT, lost INT, PRIMARY KEY (path, blob)) WITHOUT ROWID;
    CREATE INDEX outbox_id ON outbox (id);
    CREATE INDEX outbox_lost ON outbox (lost, path);
    CREATE TABLE problems (path TEXT PRIMARY KEY, kind TEXT, cause TEXT) WITHOUT ROWID;
    CREATE TABLE attachments (hash TEXT, position INT, blob TEXT, PRIMARY KEY (hash, position, blob)) WITHOUT ROWID;
    CREATE TABLE roster (subject TEXT UNIQUE, ended INT, expired INT, plain INT, repository TEXT, hash TEXT, signed TEXT);
    CREATE INDEX roster_current ON roster (ended, expired);
    CREATE TABLE states (reader TEXT UNIQUE, counter INT, hash TEXT, state TEXT);
    CREATE TABLE activity (seat TEXT PRIMARY KEY, at INT, branch TEXT, lifetime INT, expired INT) WITHOUT ROWID;
    CREATE INDEX activity_expiry ON activity (expired, at + lifetime) WHERE lifetime NOT NULL;
    CREATE INDEX activity_machines ON activity (at) WHERE length(seat) = 24;
    CREATE TABLE holds (id TEXT UNIQUE, seat TEXT, stem TEXT, until INT, hold TEXT);
    CREATE INDEX holds_stem ON holds (stem, until);
    CREATE INDEX holds_until ON holds (until) WHERE until NOT NULL;
    CREATE INDEX holds_taken ON holds (seat, stem) WHERE until IS NULL;
    CREATE TABLE endings (target TEXT, how TEXT, seat TEXT, at TEXT, reason TEXT, UNIQUE (target, how, seat));
    CREATE TABLE bodies (n INTEGER PRIMARY KEY, body BLOB);
    CREATE TABLE deliveries (id TEXT, seat TEXT, track TEXT, PRIMARY KEY (id, seat, track)) WITHOUT ROWID;
    CREATE TABLE marks (id TEXT, seat TEXT, kind TEXT, track TEXT, at TEXT, by TEXT, UNIQUE (id, seat, kind, track));
    CREATE INDEX marks_track ON marks (seat, track) WHERE track != '';
    CREATE TABLE messages (
      n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, sender TEXT, track TEXT, parent TEXT, resolution TEXT,
      key TEXT, branch TEXT, came INT, sort INT, thread TEXT, hidden INT, isTask INT, header TEXT);
    CREATE INDEX messages_sort ON messages (sort, id) WHERE NOT hidden;
    CREATE INDEX messages_thread ON messages (thread, sort, id) WHERE NOT hidden;
    CREATE INDEX messages_branch ON messages (branch, sort, id) WHERE NOT hidden;
    CREATE INDEX messages_retracted ON messages (sender) WHERE hidden AND sort NOT NULL;
    CREATE INDEX messages_parent ON messages (parent, sender) WHERE parent IS NOT NULL;
    CREATE INDEX messages_key ON messages (sender, key) WHERE key IS NOT NULL;

    -- Tables derived from those, laid out for fast reads.
    ${WORDS_TABLE};
    CREATE TABLE tasks (
      id TEXT PRIMARY KEY, sort INT, urgent INT, sender TEXT, pool TEXT, here TEXT, state TEXT, hold TEXT, standing TEXT
    ) WITHOUT ROWID;
    CREATE INDEX tasks_unclosed ON tasks (urgent DESC, sort, id) WHERE state IN ('open', 'held');
    CREATE INDEX tasks_hold ON tasks (hold) WHERE state = 'held';
    CREATE TABLE parties (seat TEXT, sort INT, id TEXT, sent INT, PRIMARY KEY (seat, sort, id)) WITHOUT ROWID;
    CREATE TABLE people (seat TEXT, same TEXT, PRIMARY KEY (seat, same)) WITHOUT ROWID;
    CREATE TABLE tracks (seat TEXT, track TEXT, PRIMARY KEY (seat, track)) WITHOUT ROWID;
    CREATE TABLE inbox (
      reader TEXT, sort INT, id TEXT, n INT, sender TEXT, addressed INT, listed INT, unread INT, owed INT, isTask INT,
      PRIMARY KEY (reader, sort, id)) WITHOUT ROWID;
    CREATE INDEX inbox_n ON inbox (n, reader);
    CREATE INDEX inbox_unread ON inbox (reader, sort, id, n) WHERE unread;
    CREATE INDEX inbox_owed ON inbox (reader, sort, id) WHERE owed;
    CREATE INDEX inbox_awaited ON inbox (sender, sort, id) WHERE owed AND addressed;
    CREATE INDEX inbox_asked ON inbox (sort, id) WHERE owed AND addressed AND NOT isTask;
    CREATE TABLE counts (reader TEXT PRIMARY KEY, listed INT, unread INT, owed INT) WITHOUT ROWID;
    CREATE TRIGGER inbox_added AFTER INSERT ON inbox BEGIN
      INSERT INTO counts VALUES (new.reader, new.listed, new.unread, new.owed) ON CONFLICT DO UPDATE
      SET listed = listed + new.listed, unread = unread + new.unread, owed = owed + new.owed;
    END;
    CREATE TRIGGER inbox_removed AFTER DELETE ON inbox BEGIN
      UPDATE counts SET listed = listed - old.listed, unread = unread - old.unread, owed = owed - old.owed
      WHERE reader = old.reader;
    END`,
};
