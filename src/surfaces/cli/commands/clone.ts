import { count } from '../../../mail/text.ts';
import { STATUS } from '../../../operations/clone/status.ts';
import { SYNC } from '../../../operations/clone/sync.ts';
import type { Cell } from '../../../output/terminal.ts';
import { command, performing } from '../command.ts';

export const COMMANDS = {
  status: performing(STATUS, ['status'], (cli, result) => {
    const { courier, problem, needsYou } = result;
    const alarming = (amount: number, text = String(amount)): Cell => amount > 0 && [text, 'red'];
    return cli.print(result, (terminal) => [
      terminal.fields({
        machine: result.machine ?? ['not joined: run mailbox init', 'red'],
        seat: result.seat,
        mail: result.remote
          ? `branch ${result.branch} of ${result.remote}${result.fetched ? `, fetched ${terminal.ago(result.fetched)}` : ''}`
          : 'local',
        unread: result.unread,
        owed: result.owed,
        unpushed: [String(result.unpushed), result.unpushed > 0 && 'yellow'],
        'needs you':
          alarming(
            needsYou.total,
            `${needsYou.total}: ${count(needsYou.ownerMail, 'message')} for owners, ${needsYou.stuck.length} stuck`,
          ) || 0,
        attention: alarming(result.attention) || 0,
        lost: alarming(result.lost),
        'set aside': alarming(result.setAside, `${count(result.setAside, 'file')}: see mailbox doctor`),
        courier: courier.pid ? `running, pid ${courier.pid}` : courier.state,
        problem: problem && [cli.unsaid(problem).message ?? problem.kind, 'red'],
      }),
      ...[
        terminal.table(
          ['SEAT', 'TRACK', 'UNREAD', 'OWED'],
          result.waiting.map(({ seat, track, unread, owed }) => [seat, track, unread, owed]),
        ),
        terminal.table(
          ['TOKEN', 'SEAT', 'RING', 'WHY'],
          result.wake.map(({ token, seat, state, reason }) => [token, seat, state, reason]),
        ),
        ...needsYou.stuck.map(({ seat, detail, fix = '' }) =>
          terminal.paint(`${seat}: ${detail} ${fix}`.trim(), 'yellow'),
        ),
      ].map((block) => block && `\n${block}`),
    ]);
  }),

  sync: command({
    ...SYNC,
    examples: ['sync', 'sync --heal'],
    async run(cli, input) {
      if (input.unattended) cli.call.warn = () => {};
      const result = await cli.operate((context) => SYNC.run(context, input, {}));
      if (input.unattended) return;
      const { sync, rung, healed, erased } = result;
      const [received, pushed] = [count(result.received, 'message'), count(result.pushed, 'record')];
      await cli.printFields(result, { sync, received, pushed, rung: rung || null, healed, erased });
    },
  }),
};
