import { choice, operand, required } from '../../../mail/fields.ts';
import { count } from '../../../mail/text.ts';
import { LIMITED_SEATS } from '../../../operations/roster/limited-seats.ts';
import { REGISTER } from '../../../operations/roster/register.ts';
import { RELEASE_TRACK, RETIRE } from '../../../operations/roster/retire.ts';
import { type SeatView, WHOAMI } from '../../../operations/roster/seats.ts';
import { seatForPipe, stateCells } from '../../../output/teamwork.ts';
import type { Cell } from '../../../output/terminal.ts';
import { performing } from '../command.ts';
import { printRows } from '../listings.ts';
import { key } from './key.ts';

function noteOn({ goneBy, sameAs = [], expires, ephemeral }: SeatView): Cell {
  if (goneBy) return [`gone, says ${goneBy}`, 'red'];
  return sameAs.length > 0 ? `also ${sameAs.join(', ')}` : expires ? 'expires' : ephemeral && 'ephemeral';
}

export const COMMANDS = {
  register: performing(
    REGISTER,
    [
      'register alice --role reviewer',
      'register bob --track api',
      'register bob --doing "The parser"',
      'register worker --for 1h',
      'register dana --standing --same-as desk/dana',
    ],
    async (cli, result) => {
      const { seat, type, role, track, bound, pane, harness, sync, unread, owed, doing, expires, sameAs } = result;
      const binding = bound && `${pane ? `pane ${pane}` : 'this process'}, ${harness}`;
      await cli.printFields(result, {
        [type]: [seat, 'cyan'],
        role,
        track,
        bound: binding,
        doing,
        expires,
        'same as': sameAs.join(', '),
        sync,
        unread,
        owed,
      });
      if (unread > 0) cli.suggest('To see what waits: mailbox list');
      if (result.openTasks) cli.suggest('To start on an open task: mailbox take');
    },
  ),

  seats: performing(LIMITED_SEATS, ['seats'], (cli, roster) => {
    const { seats, total } = roster;
    return printRows(
      cli,
      roster,
      count(total, 'seat'),
      total - seats.length,
      (terminal) =>
        terminal.table(
          [
            'SEAT',
            'TYPE',
            'ROLE',
            'TRACKS',
            'STATE',
            'SINCE',
            'LAST NEWS',
            'ACTIVE',
            'IN',
            'CODE',
            'PANE',
            '',
            'DOING',
          ],
          seats.map((seat) => [
            [seat.seat, 'cyan'],
            seat.type,
            seat.role,
            seat.tracks.join(', '),
            ...stateCells(seat, terminal),
            terminal.ago(seat.lastActive),
            seat.repository,
            seat.branch,
            [seat.pane, seat.paneState].filter(Boolean).join(' '),
            noteOn(seat),
            seat.doing,
          ]),
        ),
      { ...roster, seats: seats.map(seatForPipe) },
    );
  }),

  whoami: performing(WHOAMI, ['whoami', 'whoami --as alice'], (cli, result) => {
    const { seat, type, role, track, source: from, key, unread, owed } = result;
    const pane = result.pane && `${result.pane} ${result.paneState}`;
    return cli.printFields(result, { [type]: [seat, 'cyan'], role, track, from, key, pane, unread, owed });
  }),

  retire: performing(RETIRE, ['retire carol'], (cli, result) =>
    cli.printFields(result, { retired: result.seat, refused: result.refused.join(', '), sync: result.sync }),
  ),

  track: {
    ...performing(RELEASE_TRACK, ['track release api'], (cli, result) => {
      const { track, seat, refused, sync } = result;
      return cli.printFields(result, { released: track, seat, refused: refused.join(', '), sync });
    }),
    input: { action: required(operand(choice(['release'], 'What to do'))), ...RELEASE_TRACK.input },
  },

  key,
};
