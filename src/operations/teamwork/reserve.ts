import { MailboxError } from '../../mail/errors.ts';
import { duration, hint, list, operand, text, toggle } from '../../mail/fields.ts';
import { type Hold, isSameHolder, LONGEST_RESERVATION_MS, type Thing, thingKey } from '../../mail/holds.ts';
import type { Input } from '../../mail/input.ts';
import { LIMITS, tooLarge } from '../../mail/limits.ts';
import { parseName } from '../../mail/names.ts';
import { nextDate } from '../../store/branch/append.ts';
import { withBranch } from '../../store/branch/with-branch.ts';
import { holdsOfRecord } from '../../store/index/read-holds.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import { changeUnconfirmed } from '../../store/local/unconfirmed.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { codeRepositoryOf } from '../../sync/code-repository.ts';
import { type Caller, findCaller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { requireMessage } from '../call/lookup.ts';
import { type Listener, OFFLINE, operation, READER } from '../call/operation.ts';
import { sayIfPartial, waitForHistory } from '../call/partial-history.ts';
import { declareTrack } from '../roster/roster-changes.ts';
import { checkHeader } from '../sending/compose.ts';
import {
  type ReservationView,
  reservationsCovering,
  reservationView,
  reservedError,
  rivalsOf,
} from './reservations.ts';
import { absolutePath, fileKind, parsePathThing, requirePathFromTop } from './reserved-paths.ts';
import { acquireHolds } from './win-hold.ts';
import { isRenewedBy, type Request, recordFor, requireFree } from './win-reservation.ts';

export interface Reserved {
  reservations: ReservationView[];
  /** False if the remote was not reached, so only this clone's seats know of it. */
  confirmed: boolean;
}

const DEFAULT_MS = 2 * 60 * 60_000;
const MAX_CHECKED = 10_000;

export const NAMES = list(text('resource', 'Something that is not a path, such as staging-db'));

const INPUT = {
  paths: operand(list(text('path', 'A file, a folder or a glob. It need not exist'))),
  name: NAMES,
  for: duration('How long. The default is 2h, and the most is 24h'),
  reason: hint('text', 'What others are told'),
  task: hint('id', 'End it when this task of yours ends'),
  over: toggle('End the reservations in the way whose holders have ended or long been silent. They are told'),
  check: toggle('Reserve nothing, and exit 1 if another seat holds any of them'),
  ...READER,
  ...OFFLINE,
};

type ReserveInput = Input<typeof INPUT>;

export const nameThing = (typed: string): Thing => `name:${parseName('the name of a resource', typed)}`;

async function check(context: Context, paths: string[], names: string[]): Promise<Reserved> {
  const { store } = context;
  if (paths.length > MAX_CHECKED) throw tooLarge('The number of paths', MAX_CHECKED, 'Check fewer at a time.');
  const caller = (await findCaller(context))?.reader;
  const stale = await fetchBeforeRead(context, { optional: true });
  const isPartial = Boolean(await waitForHistory(context));
  sayIfPartial(context);
  const rivalsOfThing = (thing: Thing): Hold[] =>
    rivalsOf(store, caller, { thing, repository: codeRepositoryOf(store) });
  const held = paths.flatMap((typed) => {
    if (fileKind(absolutePath(store, typed)) !== 'file') return rivalsOfThing(parsePathThing(store, typed));
    return reservationsCovering(store, caller, requirePathFromTop(store, typed));
  });
  held.push(...names.map(nameThing).flatMap(rivalsOfThing));
  if (held.length > 0) throw reservedError(store, held);
  return { reservations: [], confirmed: !stale && !isPartial };
}

async function holdOnOwnTask(context: Context, { reader }: Caller, typed: string): Promise<string | undefined> {
  const { id } = await requireMessage(context, typed);
  const { state, holder = '', hold } = getTask(context.store.index, id) ?? {};
  if (state === 'held' && isSameHolder(holder, reader)) return hold;
  throw new MailboxError(
    'not_allowed',
    `${id} is not a task that this seat holds. Take it first, or leave --task out.`,
  );
}

/** Records an offline reservation, under the write lock so that two seats of this clone cannot both get it. */
function holdUnconfirmed(store: Store, request: Request): Promise<Hold[]> {
  return withBranch(store, () => {
    requireFree(store, request);
    const { things, ...shared } = request;
    const date = nextDate();
    const holds = things.map((thing) => ({ ...shared, id: '', thing, date, untold: true }));
    changeUnconfirmed(store, (earlier) => [...earlier.filter((hold) => !isRenewedBy(request)(hold)), ...holds]);
    return holds;
  });
}

async function reserve(context: Context, input: ReserveInput, listener: Listener<Reserved>): Promise<Reserved> {
  const { store } = context;
  const { paths = [], name: names = [], for: length = DEFAULT_MS, reason, task, over } = input;
  if (input.check) {
    const checked = await check(context, paths, names);
    listener.print?.(checked);
    return checked;
  }
  if (paths.length + names.length === 0)
    throw new MailboxError('usage', 'Say what to reserve. Give a file, a folder or a glob, or --name <resource>.');
  if (paths.length + names.length > LIMITS.thingsHeld)
    throw tooLarge('The number of patterns', LIMITS.thingsHeld, 'Reserve their folder, or a glob.');
  if (!(length > 0 && length <= LONGEST_RESERVATION_MS))
    throw new MailboxError('usage', '--for must be more than 0 and at most 24h. Reserving again renews it.');
  const typed = [...paths.map((path) => parsePathThing(store, path)), ...names.map(nameThing)];
  await checkHeader('reason', reason);
  const caller = await requireCaller(context, { mayDeclareTrack: true });
  requireWritable(store);
  await declareTrack(store, caller);
  const asked = {
    things: [...new Map(typed.map((thing) => [thingKey(thing), thing])).values()],
    holder: caller.reader,
    repository: paths.length > 0 ? codeRepositoryOf(store) : '',
    during: task === undefined ? undefined : await holdOnOwnTask(context, caller, task),
    reason,
  };
  const fromNow = (): Request => ({ ...asked, until: Date.now() + Math.ceil(length) });

  return acquireHolds(context, caller, async ({ win, told }) => {
    const { won, problem } = await win(() => {
      requireFree(store, fromNow(), { over });
      return recordFor(store, fromNow());
    });
    if (over && !won)
      throw new MailboxError('remote', `Nothing was reserved, since --over needs the remote. ${problem?.message}`);
    if (won) changeUnconfirmed(store, (holds) => holds.filter((hold) => !isRenewedBy(fromNow())(hold)));
    const holds = won ? holdsOfRecord(store.index, won) : await holdUnconfirmed(store, fromNow());
    if (!won) {
      context.onMissedRemote?.();
      context.warn(
        `Not confirmed: only this clone's seats know of it until the remote is back. You will get mail if another seat reserved it first. ${problem?.message}`,
      );
    }
    const reserved = { reservations: holds.map((hold) => reservationView(store, hold)), confirmed: Boolean(won) };
    listener.print?.(reserved);
    told();
    if (!won)
      changeUnconfirmed(store, (all) =>
        all.map((hold) => (isRenewedBy(fromNow())(hold) ? { ...hold, untold: undefined } : hold)),
      );
    return reserved;
  });
}

export const RESERVE = operation({
  describe:
    'Reserve files for a while, so that other agents leave them alone. You get all of them or none. Run it again to renew.',
  input: INPUT,
  run: reserve,
});
