// SQL that inserts a message's `inbox` rows, with their listed, unread and owed flags. `?1` is the message id.

interface Scope {
  /** An extra condition on `deliveries`, to limit it to some seats. */
  seats?: string;
  /** Share mail among the linked owners of one person. This is slower, so it is used only if there are any. */
  people?: boolean;
}

/** If a message goes to several seats of one person, only the first counts as addressed, so one answer is owed. */
const IS_FIRST_OF_PERSON = `NOT EXISTS (SELECT 1 FROM people CROSS JOIN deliveries other
  ON (other.id, other.seat) = (?1, same) WHERE people.seat = deliveries.seat AND same < people.seat)`;
const OTHER_SEATS_OF_PERSON =
  "UNION ALL SELECT same, '', 0 FROM deliveries CROSS JOIN people USING (seat) WHERE id = ?1";

/** One row for each recipient, and one for each track of a recipient seat, since a track sees its seat's mail. */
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
/** `?2` is the seat. It must not be linked to other owners. */
export const FILL_ONE_INBOX = fillInboxes({ seats: 'AND seat = ?2' });
