// The tasks and reservations for the fixture in week.ts.
import type { Mailbox } from '../../src/surfaces/library.ts';

/** An action by `seat`, `hour` hours into the week. */
export type Action = [hour: number, seat: string, action: (mailbox: Mailbox, as: { as: string }) => Promise<unknown>];

const ids = new Map<string, string>();
const idOf = (subject: string) => ids.get(subject) as string;

const post = (hour: number, seat: string, subject: string, { to = 'role:builder', isUrgent = false } = {}): Action => [
  hour,
  seat,
  async (mailbox, as) => {
    const salience = isUrgent ? 'high' : 'normal';
    ids.set(
      subject,
      (await mailbox.send({ ...as, to, task: true, subject, body: 'Keep the tests green.', salience })).id,
    );
  },
];
const take = (hour: number, seat: string, subject: string): Action => [
  hour,
  seat,
  (mailbox, as) => mailbox.take(idOf(subject), as),
];
const finish = (hour: number, seat: string, subject: string, body = 'Done, and merged.'): Action => [
  hour,
  seat,
  (mailbox, as) => mailbox.reply(idOf(subject), { ...as, body }),
];
const reserve = (hour: number, seat: string, paths: string[], reason: string, lasts: string): Action => [
  hour,
  seat,
  (mailbox, as) => mailbox.reserve(paths, { ...as, reason, for: lasts }),
];

export const HANDED_OVER = 'Retry failed card payments';
const [INDEX, FORM, AUDIT, GIFTS, BACKFILL, ERRORS, FLAKY] = [
  'Index products for search',
  'Build the new checkout form',
  'Audit the checkout for screen readers',
  'Add gift cards',
  'Backfill order totals in cents',
  'Show address errors beside each field',
  'Fix the flaky coupon test',
];

export const AGENDA: Action[] = [
  post(15, 'planner', INDEX),
  post(15.2, 'planner', FORM),
  take(16, 'backend', INDEX),
  take(17, 'frontend', FORM),
  post(40, 'planner', HANDED_OVER),
  post(41, 'admin', GIFTS),
  finish(44, 'backend', INDEX),
  post(47, 'planner', FLAKY, { isUrgent: true }),
  take(47.5, 'backend', FLAKY),
  finish(62, 'frontend', FORM),
  take(64, 'frontend', HANDED_OVER),
  finish(65, 'backend', FLAKY),
  post(66, 'planner', AUDIT, { to: 'role:reviewer' }),
  take(70, 'reviewer', AUDIT),
  [
    86,
    'frontend',
    (mailbox, as) => mailbox.release(idOf(HANDED_OVER), { ...as, body: 'It is all in the payment service' }),
  ],
  take(89, 'backend', HANDED_OVER),
  finish(95, 'reviewer', AUDIT, 'One fault: the coupon field has no label.'),
  [112, 'admin', (mailbox, as) => mailbox.cancel(idOf(GIFTS), { ...as, body: 'Not before 2.5.' })],
  finish(118, 'backend', HANDED_OVER, 'Three retries, a minute apart.'),
  post(134, 'planner', ERRORS),
  take(137, 'frontend', ERRORS),
  post(147, 'planner', BACKFILL),
  take(148, 'backend', BACKFILL),
  post(160, 'admin', 'Translate the receipts into French'),
  post(163, 'planner', 'Remove the old totals column'),
  post(165, 'admin', 'Rotate the staging certificate', { isUrgent: true }),
  reserve(166, 'backend', ['src/checkout/total.ts', 'db/migrations'], 'Integer cents', '6h'),
  reserve(166.1, 'frontend', ['src/checkout/form', 'src/styles/*.css'], 'Field errors', '3h'),
  [
    166.2,
    'backend',
    (mailbox, as) => mailbox.reserve([], { ...as, name: 'staging-db', reason: 'Trial run', for: '2h' }),
  ],
];
