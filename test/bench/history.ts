// Writes a team's mail straight into a remote: real signed records, one commit each, as the product would have.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type CommitText, formatCommit, type Known } from '../../src/mail/commit-text.ts';
import { LONGEST_RESERVATION_MS } from '../../src/mail/holds.ts';
import { recordFileName, shardsFor } from '../../src/mail/layout.ts';
import { fingerprintOf, type MachineKey } from '../../src/mail/machine-key.ts';
import { sealRecord } from '../../src/mail/record-file.ts';
import { kindOf } from '../../src/mail/record-kinds.ts';
import type { MailRecord, MessageRecord, SeatState, Signed } from '../../src/mail/records.ts';
import { buildRoster } from '../../src/mail/roster.ts';
import { generateKey } from '../../src/mail/signatures.ts';
import { archiveCommit } from '../../src/store/branch/archive.ts';
import { firstCommit } from '../../src/store/branch/create-repository.ts';
import { KEEP_HEAP } from '../../src/system/git.ts';
import { seededRandom } from '../support/random.ts';

export interface Shape {
  messages: number;
  seats?: number;
  /** Every message answers the one before it. */
  oneThread?: boolean;
  bodyBytes?: number;
  /** Every message goes to `agent0`, which acks none. */
  allUnread?: boolean;
  /** To every ten messages, a task that is finished and a reservation that lapses. */
  withTeamwork?: boolean;
  /** How many tasks are posted at the end, and left open. Each is for a role, which one seat in eight has. */
  openTasks?: number;
  /** How many containers have each joined as a new machine, run one agent, and expired. */
  containers?: number;
}

const MACHINES = 5;
const CONTAINER_EVERY_MS = 120_000;
const YEAR_MS = 365 * 86_400_000;
const COMMON =
  'the a to of and is in for that test build fix schema branch review merge table error deploy config cache'.split(' ');

function prose(random: ReturnType<typeof seededRandom>, bytes: number) {
  const words: string[] = [];
  for (let length = 0; length < bytes; length += (words.at(-1)?.length ?? 0) + 1) {
    // A few words are everywhere, and most are rare.
    words.push(random.next() < 0.5 ? random.pick(COMMON) : `w${Math.floor(30_000 ** random.next()).toString(36)}x`);
  }
  return words.join(' ').replace(/(.{70,}?) /g, '$1\n');
}

function bodySize(random: ReturnType<typeof seededRandom>) {
  const roll = random.next();
  return roll < 0.7 ? 60 + random.below(400) : roll < 0.97 ? 500 + random.below(2000) : 4000 + random.below(12_000);
}

type Sealed = [Signed, file: string, CommitText];

function* records(shape: Shape, keys: MachineKey[]): Generator<Sealed> {
  const random = seededRandom(shape.messages);
  const step = Math.min(YEAR_MS / shape.messages, 300_000);
  let time = Date.now() - step * (shape.messages + 1) - (CONTAINER_EVERY_MS + 10) * (shape.containers ?? 0);
  const date = () => new Date(++time).toISOString();
  const seats = Array.from({ length: shape.seats ?? 50 }, (_, n) => {
    const key = keys[n % MACHINES] as MachineKey;
    return {
      key,
      role: `role${n % 8}`,
      from: `${key.name}/agent${n}`,
      id: `${fingerprintOf(key.publicKey)}/agent${n}`,
    };
  });
  type Seat = (typeof seats)[number];
  const seal = (record: MailRecord, key: MachineKey, about?: ReturnType<Known['message']>): Sealed => {
    const { signed, file } = sealRecord(record, key);
    const message = (id: string) => about ?? { id, thread: id, subject: '', ...last, from: last?.from.from ?? '' };
    return [
      signed,
      file,
      kindOf(record).commit(signed, { roster: () => buildRoster([]), hold: () => undefined, message }),
    ];
  };
  let last: { id: string; thread: string; subject: string; from: Seat; to: Seat[]; open: boolean } | undefined;

  const letter = (from: Seat, to: Seat[], subject: string): MessageRecord => ({
    ...{ kind: 'message', from: from.from, to: to.map((seat) => seat.from), subject, date: date() },
    ...{ recipients: to.map((seat) => seat.id), body: prose(random, bodySize(random)) },
  });

  function postTask() {
    const lead = random.pick(seats);
    const worker = random.pick(seats.filter((seat) => seat !== lead));
    const pool = seats.filter((seat) => seat !== lead && seat.role === worker.role);
    const subject = prose(random, 30);
    const posted = seal({ ...letter(lead, pool, subject), reply: 'required', task: [`role:${worker.role}`] }, lead.key);
    return { lead, worker, subject, posted };
  }

  function* finishedTask(): Generator<Sealed> {
    const { lead, worker, subject, posted } = postTask();
    const { id } = posted[0];
    const task = { id, thread: id, from: lead.from, subject };
    const taken = seal(
      { kind: 'hold', from: worker.from, date: date(), things: [`task:${id}`], follows: [] },
      worker.key,
      task,
    );
    const answer = {
      thread: id,
      replyTo: id,
      resolution: 'done',
      summary: 'Done',
      hold: `${taken[0].hash}.0`,
    } as const;
    yield* [posted, taken, seal({ ...letter(worker, [lead], `Re: ${subject}`), ...answer }, worker.key, task)];
  }

  const lastReserved = new Map<string, { id: string; time: number }>();
  function lapsingReservation(): Sealed {
    const { from, key } = random.pick(seats);
    const thing =
      `path:src/area${random.below(100)}/${random.pick(['**', 'file1.ts', 'file2.ts', 'file3.ts'])}` as const;
    const earlier = lastReserved.get(thing);
    const follows = earlier && time - earlier.time < LONGEST_RESERVATION_MS ? [earlier.id] : [];
    const until = new Date(time + step / 2).toISOString();
    const sealed = seal(
      { kind: 'hold', from, date: date(), things: [thing], follows, until, reason: prose(random, 20) },
      key,
    );
    lastReserved.set(thing, { id: `${sealed[0].hash}.0`, time });
    return sealed;
  }

  const stateOf = (from: string, state: SeatState, counter = 1): MailRecord => ({
    ...{ kind: 'state', from, date: date(), counter },
    ...{ state, since: date(), clone: 'bench', codeBranch: 'main' },
  });

  function* container(key: MachineKey): Generator<Sealed> {
    const [admin, worker, lifetime] = [`${key.name}/admin`, `${key.name}/worker`, 60_000];
    time += CONTAINER_EVERY_MS;
    yield seal({ kind: 'machine', from: admin, date: date(), counter: 1 }, key);
    yield seal({ kind: 'seat', from: admin, date: date(), counter: 1, type: 'owner', lifetime }, key);
    yield seal({ kind: 'seat', from: worker, date: date(), counter: 1, type: 'agent', lifetime }, key);
    yield seal(stateOf(worker, 'running'), key);
  }

  for (const key of keys) {
    const from = `${key.name}/admin`;
    yield seal({ kind: 'machine', from, date: date(), counter: 1 }, key);
    yield seal({ kind: 'seat', from, date: date(), counter: 1, type: 'owner' }, key);
  }
  for (const { from, key, role } of seats) {
    yield seal({ kind: 'seat', from, date: date(), counter: 1, type: 'agent', role }, key);
    if (shape.withTeamwork) yield seal(stateOf(from, random.pick(['running', 'blocked', 'ended'])), key);
  }
  for (let n = 0; n < (shape.containers ?? 0); n++) yield* container(generateKey(`box${n}`));

  for (let n = 0; n < shape.messages; n++) {
    time += Math.floor(step) - 10;
    if (shape.withTeamwork && n % 10 === 0) yield* [...finishedTask(), lapsingReservation()];
    const parent = !shape.allUnread && (shape.oneThread || last?.open || random.next() < 0.4) ? last : undefined;
    const from = parent?.to[0] ?? (shape.allUnread ? random.pick(seats.slice(1)) : random.pick(seats));
    const others = seats.filter((seat) => seat !== from);
    const fanOut = random.next() < 0.04 ? 6 : 1;
    const to = parent
      ? [parent.from]
      : shape.allUnread
        ? seats.slice(0, 1)
        : [...new Set(Array.from({ length: fanOut }, () => random.pick(others)))];
    const record: MessageRecord = {
      kind: 'message',
      from: from.from,
      to: to.map((seat) => seat.from),
      subject: parent ? `Re: ${parent.subject.replace(/^Re: /, '')}` : prose(random, 30),
      date: date(),
      reply: !parent && to.length === 1 && random.next() < 0.3 ? 'required' : undefined,
      thread: parent?.thread,
      replyTo: parent?.id,
      resolution: parent && 'done',
      codeBranch: `feature-${Math.floor(n / 200)}`,
      recipients: to.map((seat) => seat.id),
      body: prose(random, shape.bodyBytes ?? bodySize(random)),
    };
    const sealed = seal(record, from.key);
    yield sealed;
    const { id } = sealed[0];
    // One request in a hundred is never answered.
    last = {
      id,
      thread: parent?.thread ?? id,
      subject: record.subject,
      from,
      to,
      open: record.reply === 'required' && random.next() > 0.01,
    };
    for (const seat of shape.allUnread || n >= shape.messages - 200 ? [] : to) {
      // A reply acks by itself, and some mail is never read.
      if (random.next() < 0.25) continue;
      yield seal({ kind: 'receipt', from: seat.from, date: date(), acked: [id] }, seat.key);
    }
  }
  for (let n = 0; n < (shape.openTasks ?? 0); n++) yield postTask().posted;
}

/** Returns the keys of its machines, `m0` to `m4`. Seat `agent<n>` is on machine n mod 5. */
export async function writeHistory(remote: string, shape: Shape) {
  const keys = Array.from({ length: MACHINES }, (_, n) => generateKey(`m${n}`));
  const git = spawn('git', ['--git-dir', remote, 'fast-import', '--quiet'], {
    env: { PATH: process.env.PATH, ...KEEP_HEAP },
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  let committed = 0;
  const commit = async (
    who: string,
    date: string,
    message: string,
    files: [string, string][],
    removed: string[] = [],
  ) => {
    committed = Math.max(committed + 1, Math.floor(Date.parse(date) / 1000));
    const changes = files.map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`).join('');
    const text = `commit refs/heads/mail\ncommitter ${who} <bench@example.invalid> ${committed} +0000\n${data(message)}${removed.map((path) => `D ${path}\n`).join('')}${changes}\n`;
    if (!git.stdin.write(text)) await once(git.stdin, 'drain');
  };

  const root = firstCommit();
  await commit(
    root.author.name,
    '2001-01-01',
    root.message,
    root.files.map((file) => [file.path, 'content' in file ? String(file.content) : '']),
  );
  const filled = new Map<string, number>();
  let [count, messages] = [0, 0];
  for (const [signed, file, text] of records(shape, keys)) {
    if (signed.record.kind === 'message') messages++;
    const shards = shardsFor(kindOf(signed.record).folder, signed.record.date);
    const shard = shards.find((folder) => (filled.get(folder) ?? 0) < 64) ?? shards[2];
    filled.set(shard, (filled.get(shard) ?? 0) + 1);
    await commit(signed.record.from, signed.record.date, formatCommit(text), [
      [`${shard}/${recordFileName(signed)}`, file],
    ]);
    const archiving =
      ++count % 100 === 0 &&
      archiveCommit(
        [...filled].map(([directory, files]) => ({ directory, files })),
        Date.parse(signed.record.date),
      );
    if (!archiving) continue;
    await commit(archiving.author.name, signed.record.date, archiving.message, [], archiving.removed);
    for (const shard of filled.keys())
      if (archiving.removed?.some((day) => shard.startsWith(day))) filled.delete(shard);
  }
  git.stdin.end();
  const [code] = await once(git, 'close');
  if (code !== 0) throw new Error('git fast-import failed');
  return { keys, records: count, messages };
}
