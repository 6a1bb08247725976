import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sealRecord } from '../../src/mail/record-file.ts';
import type { MailRecord } from '../../src/mail/records.ts';
import { generateKey } from '../../src/mail/signatures.ts';
import { DatabaseFile } from '../../src/store/database-file.ts';
import { settle } from '../../src/store/index/index-messages.ts';
import { indexRecord } from '../../src/store/index/index-records.ts';
import { listHistory, listInbox, searchMessages } from '../../src/store/index/list-messages.ts';
import { readRoster } from '../../src/store/index/read-roster.ts';
import { INDEX_SCHEMA } from '../../src/store/index/schema.ts';
import { seatId } from '../support/by-hand.ts';

const key = generateKey();
const [alice, bob, carol] = ['alice', 'bob', 'carol'].map((identity) => seatId(key, identity)) as [
  string,
  string,
  string,
];
const sign = (from: string, year: number, fields: object) =>
  sealRecord({ from: `m/${from}`, date: `${year}-01-01T00:00:00.000Z`, ...fields } as MailRecord, key).signed;
const message = (from: string, year: number, subject: string, recipients: string[], more = {}) =>
  sign(from, year, { kind: 'message', to: recipients, recipients, subject, body: 'word', ...more });

const question = message('alice', 2030, 'Question', [bob], { reply: 'required' });
const answer = message('bob', 2020, 'Answer', [alice], { replyTo: question.id, resolution: 'done' });
const regretted = message('alice', 2021, 'Regretted', [bob]);
const RECORDS = [
  ...[question, answer, regretted, message('alice', 2010, 'Thanks', [`${bob}#api`], { replyTo: answer.id })],
  ...[message('alice', 2022, 'Keyed', [bob], { key: 'k' }), message('alice', 2023, 'Keyed', [carol], { key: 'k' })],
  sign('alice', 2000, { kind: 'retraction', message: regretted.id }),
  sign('bob', 2000, { kind: 'receipt', track: 'api', acked: [question.id] }),
  sign('admin', 2000, { kind: 'machine', counter: 1 }),
  ...[true, false].map((retired, n) => sign('bob', 2020 - n, { kind: 'seat', type: 'agent', counter: n + 1, retired })),
  ...[false, true, false].map((released, n) =>
    sign('bob', 2020 - n, { kind: 'track', track: 'api', counter: n + 1, released }),
  ),
];

function indexOf(records: typeof RECORDS, oneAtATime: boolean) {
  const index = new DatabaseFile(':memory:', INDEX_SCHEMA, false);
  const unsettled = new Map();
  for (const signed of records) {
    indexRecord(index, unsettled, signed, `messages/${signed.hash}.md`);
    if (oneAtATime) settle(index, unsettled);
  }
  settle(index, unsettled);
  return index;
}

const subjects = ({ messages }: { messages: { subject: string }[] }) => messages.map(({ subject }) => subject);

test('state is the same whatever order its records come in', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(RECORDS, { minLength: RECORDS.length }), fc.boolean(), (records, oneAtATime) => {
      const index = indexOf(records, oneAtATime);
      const history = listHistory(index, {}, 0);
      expect([subjects(history), history.total]).toEqual([['Thanks', 'Answer', 'Question', 'Keyed'], 4]);
      expect(subjects(listHistory(index, { thread: question.id }, 0))).toEqual(['Thanks', 'Answer', 'Question']);
      expect(subjects(listInbox(index, `${bob}#api`, 'unread', {}, 0))).toEqual(['Thanks', 'Keyed']);
      expect(subjects(listInbox(index, carol, 'unread', {}, 0))).toEqual(['Keyed']);
      expect(listInbox(index, bob, 'owed', {}, 0).total).toBe(0);
      expect(searchMessages(index, 'word', { parties: [bob] }, 0).total).toBe(4);
      expect(readRoster(index).seats.get(bob)?.tracks).toEqual(['api']);
      index.close();
    }),
    { seed: 7, numRuns: 200 },
  );
});

const [desk, laptop, box] = [generateKey(), generateKey(), generateKey()];
const [deskBen, laptopBen, worker] = [seatId(desk, 'ben'), seatId(laptop, 'ben'), seatId(box, 'worker')];
const signBy = (signer, from: string, minutesAgo: number, fields: object) =>
  sealRecord({ from, date: new Date(Date.now() - minutesAgo * 60_000).toISOString(), ...fields } as MailRecord, signer)
    .signed;
const toDesk = message('alice', 2020, 'To the desk', [deskBen], { reply: 'required' });
const HOUR = 3_600_000;
const TEAM = [
  ...[toDesk, message('alice', 2021, 'To both', [deskBen, laptopBen], { reply: 'required' })],
  ...Object.entries({ desk, laptop, box }).map(([name, signer]) =>
    signBy(signer, `${name}/admin`, 200, { kind: 'machine', counter: 1 }),
  ),
  signBy(desk, 'desk/ben', 200, { kind: 'seat', type: 'owner', counter: 1 }),
  signBy(desk, 'desk/ben', 200, { kind: 'seat', type: 'owner', counter: 2, sameAs: [laptopBen] }),
  signBy(laptop, 'laptop/ben', 200, { kind: 'seat', type: 'owner', counter: 1, sameAs: [deskBen] }),
  signBy(laptop, 'laptop/ben', 100, {
    kind: 'message',
    to: [],
    recipients: [],
    subject: 'Yes',
    body: '',
    replyTo: toDesk.id,
    resolution: 'done',
  }),
  signBy(box, 'box/admin', 200, { kind: 'seat', type: 'owner', counter: 1, lifetime: HOUR }),
  signBy(box, 'box/gone', 200, { kind: 'seat', type: 'agent', counter: 1, lifetime: HOUR }),
  signBy(box, 'box/gone', 90, { kind: 'track', track: 'api', counter: 1 }),
  signBy(box, 'box/gone', 80, { kind: 'state', state: 'ended', since: toDesk.record.date, clone: 'c', counter: 1 }),
  signBy(box, 'box/worker', 200, { kind: 'seat', type: 'agent', counter: 1, lifetime: 2 * HOUR }),
  signBy(box, 'box/worker', 90, { kind: 'receipt', acked: [toDesk.id] }),
];

test('who is one person, and which seats have expired, is the same whatever order the records come in', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(TEAM, { minLength: TEAM.length }), fc.boolean(), (records, oneAtATime) => {
      const index = indexOf(records, oneAtATime);
      for (const ben of [deskBen, laptopBen]) {
        expect(subjects(listInbox(index, ben, 'listed', {}, 0))).toEqual(['To both', 'To the desk']);
        expect(subjects(listInbox(index, ben, 'owed', {}, 0))).toEqual(['To both']);
      }
      expect(
        readRoster(index)
          .seats.values()
          .map(({ id }) => id)
          .sort(),
      ).toEqual([deskBen, laptopBen, worker, seatId(box, 'admin')].sort());
      index.close();
    }),
    { seed: 15, numRuns: 200 },
  );
});
