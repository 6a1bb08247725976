import type { SeatType } from '../mail/records.ts';
import { count, oneLine } from '../mail/text.ts';
import type { SeatAtWork } from '../operations/roster/seat-at-work.ts';
import type { Board } from '../operations/teamwork/board.ts';
import type { Reserved } from '../operations/teamwork/reserve.ts';
import { isAlive } from '../wake/agent-states.ts';
import { groupCell } from './data.ts';
import type { Cell, Terminal } from './terminal.ts';

export function reservedText({ reservations, confirmed }: Reserved): string {
  if (reservations.length === 0)
    return confirmed
      ? 'No other seat has reserved any of it.'
      : 'Not confirmed: this clone knows of no reservation in the way, but has not fetched all of them.';
  const lines = reservations.map(({ pattern, until }) =>
    oneLine(`reserved ${pattern} until ${until.replace(/\.\d+/, '')}`),
  );
  return [...lines, `confirmed: ${confirmed}`].join('\n');
}

function timeLeft(until: string): string {
  const minutes = Math.ceil((Date.parse(until) - Date.now()) / 60_000);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

const STATE_COLOURS = { blocked: 'red', running: 'green', ended: 'yellow', unknown: 'dim' } as const;
const STALE_AFTER_MS = 10 * 60_000;

/** Whether a live agent's state may be stale, because its machine has been silent for STALE_AFTER_MS. */
export function mayBeStale(seat: SeatAtWork): boolean {
  return isAlive(seat) && Date.now() - Date.parse(seat.heardAt ?? '') > STALE_AFTER_MS;
}

/** Clears the redundant fields for TOON, and keeps `heardAt` only when the state may be stale. */
export function seatForPipe(seat: SeatAtWork): object {
  return { ...seat, heardAt: mayBeStale(seat) ? seat.heardAt : null, machine: null, codeBranch: null };
}

/** The columns STATE, SINCE and LAST NEWS, which `board` and `seats` share. Only an agent has a state. */
export function stateCells(seat: SeatAtWork & { type: SeatType }, terminal: Terminal): Cell[] {
  const { state, since, heardAt, type } = seat;
  if (type !== 'agent') return [null, null, null];
  return [[state, STATE_COLOURS[state]], terminal.ago(since), mayBeStale(seat) && [terminal.ago(heardAt), 'yellow']];
}

const FEWEST_ROWS = 3;

/** Truncates the longest sections until the board fits in `lines`. */
export function fitBoard(board: Board, lines: number): Board {
  const { seats, tasks, reservations, owed } = board;
  const lengths = [seats, tasks, reservations, owed].map(({ length }) => length);
  // Each section takes a title and a blank line, and a heading row if it is not empty.
  const linesWith = (most: number): number =>
    lengths.reduce((sum, length) => sum + 2 + (length && 1 + Math.min(length, most)), 0);
  let most = Math.max(...lengths);
  while (most > FEWEST_ROWS && linesWith(most) > lines) most--;
  const cut = <Row>(rows: Row[]): Row[] => rows.slice(0, most);
  return { ...board, seats: cut(seats), tasks: cut(tasks), reservations: cut(reservations), owed: cut(owed) };
}

export function boardText({ seats, tasks, reservations, owed, total, stale }: Board, terminal: Terminal): string {
  const section = (title: string, all: number, headings: string[], rows: Cell[][]): string => {
    const rest = all > rows.length ? `, ${all - rows.length} not shown (--limit 0 shows all)` : '';
    return [terminal.paint(title + rest, 'bold'), terminal.table(headings, rows)].filter(Boolean).join('\n');
  };
  return [
    section(
      count(total.seats, 'seat'),
      total.seats,
      ['SEAT', 'STATE', 'SINCE', 'LAST NEWS', 'IN', 'BRANCH', 'DOING'],
      seats.map((seat) => [
        [seat.seat, seat.type === 'agent' ? 'cyan' : 'dim'],
        ...stateCells(seat, terminal),
        seat.repository,
        seat.branch,
        seat.doing,
      ]),
    ),
    section(
      count(total.tasks, 'task'),
      total.tasks,
      ['ID', 'STATE', 'WITH', 'FOR', 'POSTED', 'SUBJECT'],
      tasks.map(({ id, state, holder, pool, date, subject }) => [
        id,
        [state, state === 'stalled' ? 'red' : state === 'open' && 'yellow'],
        holder,
        !holder && groupCell(pool),
        terminal.ago(date),
        subject,
      ]),
    ),
    section(
      count(total.reservations, 'reservation'),
      total.reservations,
      ['RESERVED', 'IN', 'BY', 'LEFT', '', 'WHY'],
      reservations.map(({ pattern, repository, holder, until, unconfirmed, reason }) => [
        [pattern, 'cyan'],
        repository,
        holder,
        timeLeft(until),
        unconfirmed && ['unconfirmed', 'yellow'],
        reason,
      ]),
    ),
    section(
      `${count(total.owed, 'answer')} owed`,
      total.owed,
      ['ID', 'BY', 'TO', 'ASKED', 'SUBJECT'],
      owed.map(({ id, by, from, date, subject }) => [id, by, from, terminal.ago(date), subject]),
    ),
    ...(stale ? [terminal.paint('STALE', 'yellow')] : []),
  ].join('\n\n');
}
