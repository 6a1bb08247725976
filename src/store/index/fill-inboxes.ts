// Whose inbox a message is in, and whether it is listed, unread and owed there. `?1` is its id.

interface Scope {
  /** A test on `deliveries` that keeps to some seats. */
  seats?: string;
  /** Owners that are one person share their mail. It makes the statement slower, so it is left out while there are none. */
  people?: boolean;
}

/** Of the seats of one person that a message names, the first stands for them all, so that one answer is owed. */
const IS_FIRST_OF_PERSON = `NOT EXISTS (SELECT 1 FROM people CROSS JOIN deliveries other
  ON (other.id, other.seat) = (?1, same) WHERE people.seat = deliveries.seat AND same < people.seat)`;
const OTHER_SEATS_OF_PERSON =
  "UNION ALL SELECT same, '', 0 FROM deliveries CROSS JOIN people USING (seat) WHERE id = ?1";

/** A row for each recipient, and for each track of a seat that is one: a track sees the seat's mail too. */
function fillInboxes({ seats = '', people }: Scope): string {
  const isReader = people ? 'IN (SELECT r.seat UNION ALL SELECT same FROM people WHERE seat = r.seat)' : '= r.seat';
  const isUnmarked = (kinds: string): string =>
    `NOT EXISTS (SELECT 1 FROM marks WHERE id = ?1 AND seat ${isReader} AND kind IN (${kinds}) AND track IN ('', r.track))`;
  return `
  WITH readers (seat, track, addressed) AS (
    SELECT seat, track, ${people ? IS_FIRST_OF_PERSON : 1} FROM deliveries WHERE id = ?1 ${seats}
    UNION ALL
    SELECT seat, tracks.track, 0 FROM deliveries CROSS JOIN tracks USING (seat)
    WHERE id = ?1 AND deliveries.track = '' ${seats}
    ${people ? OTHER_SEATS_OF_PERSON : ''}
  )
  INSERT OR IGNORE INTO inbox
  SELECT r.seat || iif(r.track = '', '', '#' || r.track), m.sort, m.id, m.n, m.sender, r.addressed,
    ${isUnmarked("'deleted'")},
    ${isUnmarked("'acked', 'answered', 'deleted'")},
    m.header ->> 'reply' IS 'required' AND coalesce(
      (SELECT state IN ('open', 'held') FROM tasks WHERE id = ?1),
      NOT EXISTS (SELECT 1 FROM endings WHERE (target, how, seat) = (?1, 'cancelled', m.sender)) AND NOT EXISTS (
        SELECT 1 FROM messages a WHERE a.parent = ?1 AND a.sender ${isReader} AND NOT a.hidden
        AND a.resolution IN ('done', 'refused') AND (NOT r.addressed OR r.track = '' OR a.track IN ('', r.track)))),
    m.isTask AND m.sender NOT NULL
  FROM messages m CROSS JOIN readers r WHERE m.id = ?1 AND NOT m.hidden`;
}

export const FILL_INBOXES = fillInboxes({});
export const FILL_INBOXES_OF_PEOPLE = fillInboxes({ people: true });
/** `?2` is a seat that is joined to no other. */
export const FILL_ONE_INBOX = fillInboxes({ seats: 'AND seat = ?2' });
