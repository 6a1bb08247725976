import { someNames } from '../../../mail/some-names.ts';
import { BOARD, type Board } from '../../../operations/teamwork/board.ts';
import { CANCEL } from '../../../operations/teamwork/cancel.ts';
import { RELEASE } from '../../../operations/teamwork/release.ts';
import { RESERVE } from '../../../operations/teamwork/reserve.ts';
import { TAKE } from '../../../operations/teamwork/take.ts';
import { envelope } from '../../../output/envelope.ts';
import { boardText, fitBoard, reservedText, seatForPipe } from '../../../output/teamwork.ts';
import { command, handingOver, performing, withMaxWait } from '../command.ts';

const USUAL_SCREEN_LINES = 40;

export const COMMANDS = {
  take: command({
    ...handingOver(TAKE, ['take', 'take k3v9', 'take --wait', 'take k3v9 --over'], envelope),
    prepare: withMaxWait,
  }),

  release: performing(
    RELEASE,
    ['release k3v9 --body "It needs a database"', 'release src/api', 'release --all'],
    (cli, result) => cli.printFields(result, { released: result.released.join(', ') || 'nothing', sync: result.sync }),
  ),

  cancel: performing(CANCEL, ['cancel k3v9 --body "No longer needed"'], (cli, result) =>
    cli.printFields(result, { cancelled: result.id, told: someNames(result.told), sync: result.sync }),
  ),

  reserve: handingOver(
    RESERVE,
    [
      'reserve src/api "docs/*.md" --for 1h --reason "New routes"',
      'reserve --name staging-db',
      'reserve --check src/api/users.ts',
    ],
    reservedText,
  ),

  board: performing(BOARD, ['board'], (cli, board, { limit }) => {
    const onScreen = (): Board =>
      limit === undefined ? fitBoard(board, process.stdout.rows || USUAL_SCREEN_LINES) : board;
    return cli.print(board, (terminal) => boardText(onScreen(), terminal), {
      ...board,
      seats: board.seats.map(seatForPipe),
    });
  }),
};
