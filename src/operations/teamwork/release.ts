import { MailboxError } from '../../mail/errors.ts';
import { hint, list, operand, text, toggle } from '../../mail/fields.ts';
import {
  type Hold,
  isSameHolder,
  isSameRepository,
  showThing,
  type Thing,
  taskIdOf,
  thingKey,
} from '../../mail/holds.ts';
import type { Input } from '../../mail/input.ts';
import { oneLine } from '../../mail/text.ts';
import { append } from '../../store/branch/append.ts';
import { holdsOnTask } from '../../store/index/read-holds.ts';
import { findMessage } from '../../store/index/read-messages.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { codeRepositoryOf } from '../../sync/code-repository.ts';
import { ringReaders } from '../../wake/doorbell.ts';
import { type Caller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchQuietly } from '../call/fetch-before-read.ts';
import { CALL, operation } from '../call/operation.ts';
import { requireHistory } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { courierIsAllowed } from '../clone/courier-control.ts';
import { checkHeader } from '../sending/compose.ts';
import { standingHoldsOf, writeRelease } from './end-holds.ts';
import { reservationsOf } from './reservations.ts';
import { NAMES, nameThing } from './reserve.ts';
import { parsePathThing } from './reserved-paths.ts';
import { showHolder } from './task-view.ts';

export interface Released extends Published {
  /** The ids of tasks, and the patterns and names of reservations. */
  released: string[];
}

const INPUT = {
  what: operand(list(text('id|pattern', 'A task that this seat holds, or a pattern as it was reserved'))),
  name: NAMES,
  all: toggle('Every reservation of this seat. Its tasks stay'),
  body: hint('text', 'Why, for whoever takes the task next'),
  ...CALL,
};

/**
 * The caller's holds on the task. Empty if it held the task before, so that a repeat is safe. Undefined if `typed` is
 * no message's id.
 */
function ownHoldOnTask(store: Store, { reader }: Caller, typed: string): Hold[] | undefined {
  const message = /^[0-9a-v]{3,16}$/i.test(typed) ? findMessage(store.index, typed) : undefined;
  if (!message) return undefined;
  const { id } = message;
  const { state, holder = '' } = getTask(store.index, id) ?? {};
  if (state === 'held' && isSameHolder(holder, reader)) return standingHoldsOf(store, id, holder);
  if (holdsOnTask(store.index, id, 'all').some((past) => isSameHolder(past.holder, reader))) return [];
  if (!state) throw new MailboxError('usage', `Message ${id} is not a task, so there is nothing to release.`);
  const why = state === 'held' ? `held by ${showHolder(store, holder)}` : state;
  throw new MailboxError('not_allowed', `Task ${id} is ${why}, and only its holder can release it.`);
}

function findOwn(store: Store, caller: Caller, { what = [], name = [], all }: Input<typeof INPUT>): Hold[] {
  const own = reservationsOf(store, caller.reader);
  const matching = (thing: Thing): Hold[] =>
    own.filter(
      (hold) =>
        thingKey(hold.thing) === thingKey(thing) &&
        (thing.startsWith('name:') || isSameRepository(hold.repository, codeRepositoryOf(store))),
    );
  const refuse = (typed: string): never => {
    const patterns = own.map(({ thing }) => showThing(thing));
    const list = patterns.length > 0 ? `It has ${oneLine(patterns.join(', '), 400)}.` : 'It has none.';
    throw new MailboxError(
      'not_found',
      `This seat has no task or reservation ${oneLine(typed, 80)}. ${list}`,
      patterns.slice(0, 20),
    );
  };
  const orNothing = (holds: Hold[]): Hold[] | undefined => (holds.length > 0 ? holds : undefined);
  return [
    ...(all ? own : []),
    ...name.flatMap((typed) => orNothing(matching(nameThing(typed))) ?? refuse(typed)),
    ...what.flatMap(
      (typed) =>
        orNothing(matching(parsePathThing(store, typed))) ??
        orNothing(own.filter(({ thing }) => thing === `name:${typed.toLowerCase()}`)) ??
        ownHoldOnTask(store, caller, typed) ??
        refuse(typed),
    ),
  ];
}

async function release(context: Context, input: Input<typeof INPUT>): Promise<Released> {
  const { store } = context;
  if (!input.all && !input.what?.length && !input.name?.length)
    throw new MailboxError('usage', "Say what to release. Give a task's id or a pattern, --name <resource>, or --all.");
  await checkHeader('reason', input.body);
  const caller = await requireCaller(context);
  requireWritable(store);
  // Fetch first: another clone of this machine may have created the hold. If that fails, the push reports it.
  await fetchQuietly(context);
  await requireHistory(context, 'Nothing was released, since older holds are not known.');
  const holds = await append(store, (write) => {
    const own = findOwn(store, caller, input);
    writeRelease(store, write, caller.seat, own, input.body);
    return own;
  });
  if (holds.length === 0) context.warn('This seat holds none of that, so nothing changed.');
  const released = [...new Set(holds.map(({ thing }) => showThing(thing)))];
  const published = await pushAfterWrite(context, { urgent: holds.length > 0 && !context.offline });
  if (holds.some(({ thing }) => taskIdOf(thing)))
    await ringReaders(store, [], { hurried: courierIsAllowed(store), offersTasks: true, warn: context.warn });
  return { released, ...published };
}

export const RELEASE = operation({
  describe: 'Give a task back for another to take, or end a reservation.',
  input: INPUT,
  run: release,
});
