// A fixture: a small team's week of mail, written through the library with `Date.now` set back.

import type { Mailbox, SendOptions } from '../../src/surfaces/library.ts';
import type { World } from '../support/world.ts';
import { library, mailboxOf } from './library.ts';
import { barChart } from './picture.ts';
import { type Action, AGENDA } from './week-of-tasks.ts';

const PATCH = `--- a/src/checkout/total.ts
+++ b/src/checkout/total.ts
@@ -12,3 +12,3 @@ export function total(lines: Line[]) {
   const net = sum(lines.map((line) => line.cents));
-  return net * (1 + taxRate);
+  return net + Math.round(net * taxRate);
 }
`;

const SCHEMA = `Totals are floats today, and 14 orders are a cent out. I propose **integer cents**:

\`\`\`sql
ALTER TABLE orders ADD COLUMN total_cents bigint;
UPDATE orders SET total_cents = round(total * 100) WHERE id BETWEEN $1 AND $2;
\`\`\`

Can you both live with that? The old column stays until Friday.`;

const SEATS = {
  laptop: { planner: 'lead', backend: 'builder' },
  desk: { frontend: 'builder', reviewer: 'reviewer' },
};

export async function writeWeek(world: World, { withTasks = false } = {}) {
  const realNow = Date.now;
  const clock = { hour: 0 };
  Date.now = () => realNow() - Math.round((7 * 24 - clock.hour) * 3_600_000);
  try {
    return await story(world, clock, withTasks ? AGENDA : []);
  } finally {
    Date.now = realNow;
  }
}

async function story(world: World, clock: { hour: number }, agenda: Action[]) {
  const clones = { laptop: world.clone('shop', { machine: 'laptop' }), desk: world.clone('desk') };
  const homes = new Map<string, Mailbox>();
  for (const machine of ['laptop', 'desk'] as const) {
    await library.initMailbox({ cwd: clones[machine].dir, env: clones[machine].env, machine });
    const mailbox = await mailboxOf(clones[machine]);
    for (const [identity, role] of Object.entries(SEATS[machine])) {
      await mailbox.register(identity, { role, track: identity === 'backend' ? 'payments' : undefined });
      homes.set(identity, mailbox);
    }
  }
  const [laptop, desk] = [homes.get('planner'), homes.get('reviewer')] as [Mailbox, Mailbox];
  await desk.register('ci', { service: true });
  homes.set('ci', desk).set('admin', laptop);

  const home = (seat: string) => homes.get(seat) as Mailbox;
  async function pass(hours: number) {
    const end = clock.hour + hours;
    for (const [hour, seat, action] of agenda.filter(([due]) => due > clock.hour && due <= end)) {
      clock.hour = hour;
      await action(home(seat), { as: seat });
      await home(seat).sync();
    }
    clock.hour = end;
  }
  async function act<T>(hours: number, seat: string, action: (mailbox: Mailbox, as: { as: string }) => Promise<T>) {
    await pass(hours);
    const result = await action(home(seat), { as: seat });
    await home(seat).sync();
    return result;
  }
  type More = Partial<SendOptions> & { track?: string; resolution?: 'partial' | 'refused' };
  const send = (hours: number, from: string, to: string, subject: string, body: string, more: More = {}) =>
    act(hours, from, async (mailbox, as) => (await mailbox.send({ ...as, to, subject, body, ...more })).id);
  const reply = (hours: number, from: string, id: string, body: string, more: More = {}) =>
    act(hours, from, async (mailbox, as) => (await mailbox.reply(id, { ...as, body, ...more })).id);
  const ack = (hours: number, seat: string, id: string) => act(hours, seat, (mailbox, as) => mailbox.ack(id, as));
  const look = (hours: number, seat: string) => act(hours, seat, (mailbox, as) => mailbox.inbox(as));
  const required = { reply: 'required' } as const;

  const plan = await send(
    2,
    'planner',
    'all',
    'Plan for the week',
    'Three things, in order:\n\n1. Exact order totals\n2. The new checkout form\n3. Release 2.4 on Friday',
    { reply: 'none' },
  );
  for (const seat of ['backend', 'frontend', 'reviewer']) await ack(0.1, seat, plan);

  const picker = await send(
    20,
    'frontend',
    'reviewer',
    'May I add a date picker library?',
    'It would save a day on the delivery form. It adds 61 KB.',
    required,
  );
  await reply(0.6, 'reviewer', picker, 'No: `<input type="date">` covers what the form needs.', {
    resolution: 'refused',
  });

  const failure = await send(
    24,
    'ci',
    'role:builder',
    'Nightly build failed on main',
    'One test of 412 failed: `checkout › applies a coupon twice`.',
    {
      salience: 'high',
      attachments: [
        {
          name: 'nightly.log',
          content: Buffer.from('FAIL checkout › applies a coupon twice\n  expected 1800, got 1799\n'),
        },
      ],
    },
  );
  await ack(0.2, 'frontend', failure);
  await reply(0.3, 'backend', failure, 'Mine. It is float rounding again; I will propose a proper fix.');

  const slow = await send(
    23,
    'backend',
    'planner',
    'Search is three times as fast',
    'A trigram index did it. Hourly p95, before and after:\n\n| Query | Before | After |\n|---|--:|--:|\n| By name | 310 ms | 95 ms |\n| By SKU | 42 ms | 40 ms |',
    {
      measured: 'p95 over 2,000 replayed queries',
      attachments: [{ name: 'latency.png', content: barChart([92, 101, 97, 110, 104, 99, 34, 31, 36, 30, 32, 29]) }],
    },
  );
  await ack(1, 'planner', slow);
  await send(
    26,
    'reviewer',
    'frontend',
    'The coupon field has no label',
    'A screen reader announces it as "edit text". Please fix it before the release.',
    required,
  );
  await look(0.4, 'frontend');

  clones.laptop.git('switch --create exact-totals');
  const totals = await send(48, 'backend', 'reviewer,frontend', 'Store order totals as integer cents', SCHEMA, {
    ...required,
    track: 'payments',
  });
  await reply(0.2, 'frontend', totals, 'Fine by me. The cart already counts in cents.');
  const doubt = await reply(
    0.5,
    'reviewer',
    totals,
    `Yes, but tax still multiplies by a float.\n\n\`\`\`diff\n${PATCH.split('\n').slice(2).join('\n')}\`\`\``,
    { ...required, resolution: 'partial' },
  );
  const fixed = await reply(1.5, 'backend', doubt, 'Applied, and the backfill ran on a copy.', {
    track: 'payments',
    measured: '1.2 million rows in 41 s',
    attachments: [{ name: 'round-tax.patch', content: Buffer.from(PATCH) }],
  });
  await ack(0.1, 'reviewer', fixed);
  const approval = await reply(0.2, 'reviewer', totals, 'Approved.');
  await ack(0.05, 'backend', approval);
  const decision = await send(
    18.8,
    'planner',
    'admin',
    'May we run the backfill tonight?',
    'It locks no table, but it **rewrites every order**, so I want your word first.',
    { ...required, replyTo: totals },
  );
  clones.laptop.git('switch main');

  const byHand = world.mailCheckout();
  byHand.write(
    'messages/freeze.md',
    '---\nto: all\nsubject: Freeze at noon on Friday\n---\n\nPlease merge nothing after that.\n',
  );
  byHand.git('add --all');
  byHand.git(['commit', '-m', 'Create freeze.md', `--date=${new Date(Date.now() - 3_600_000).toISOString()}`]);
  byHand.git('push');

  await send(
    0.5,
    'frontend',
    'laptop/admin',
    'The new checkout form is on staging',
    'Try it at https://staging.example.com/checkout when you have a minute. The café is its test shop.',
  );
  await laptop.sync();
  await pass(0.2);
  await laptop.send({
    as: 'planner',
    to: 'backend',
    subject: 'Draft the notes for 2.4',
    body: 'One line for each change.',
    ...required,
  });
  return { ...clones, totals, decision, slow };
}
