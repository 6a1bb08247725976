import { EVERYONE, resolveRecipients, splitAddresses } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { list, text, toggle } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { ADMIN, type Reader, splitReader } from '../../mail/names.ts';
import { isActive, recipientLabels, showSeat } from '../../mail/roster.ts';
import { someNames } from '../../mail/some-names.ts';
import { firstLine } from '../../mail/text.ts';
import { append } from '../../store/branch/append.ts';
import { isPartial } from '../../store/index/read-files.ts';
import { lastActivity, readRoster } from '../../store/index/read-roster.ts';
import { requireCloneId } from '../../store/local/clone-id.ts';
import { occupantOf } from '../../store/local/occupants.ts';
import { readSettings } from '../../store/local/team-settings.ts';
import { requireWritable } from '../../store/store.ts';
import { type Caller, needsDeclaring, requireCaller } from '../call/caller.ts';
import { type Context, isCi } from '../call/context.ts';
import { fetchQuietly } from '../call/fetch-before-read.ts';
import { prepareThread, requireMessage, resolveThread } from '../call/lookup.ts';
import { operation } from '../call/operation.ts';
import { writeTrack } from '../roster/roster-changes.ts';
import { stateOfReader } from '../roster/seat-states.ts';
import type { Pool } from '../teamwork/post-task.ts';
import { resolvePool } from '../teamwork/post-task.ts';
import { ringAndPush, type Sent } from './after-send.ts';
import {
  CONTENT,
  checkContent,
  draftMessage,
  findRepeat,
  PAGE_CONTENT,
  whereWritten,
  writeMessage,
} from './compose.ts';

const INPUT = {
  to: list(text('address', 'Seats, handles, role:<role> or track:<slug>, with commas between')),
  all: toggle('Every active agent'),
  task: toggle('Send it as a task, which only one recipient can take'),
  here: toggle("With --task: keep it to this clone's seats, who can then take it offline"),
  thread: text('id', "Any label. The default is the parent's thread, or this message's id"),
  replyTo: text('id', 'The message that this follows'),
  ...CONTENT,
};

export type SendOptions = Input<typeof INPUT>;

const SILENT_AFTER_MS = 24 * 60 * 60_000;

function addressesOf({ to = [], all }: SendOptions, env: NodeJS.ProcessEnv): string[] {
  const addresses = splitAddresses(to);
  if (Boolean(all) === addresses.length > 0)
    throw new MailboxError('usage', 'Say who it is for. Give either --to <address>, or --all.');
  if (isCi(env) && addresses.includes(ADMIN)) {
    throw new MailboxError(
      'usage',
      'In CI, `admin` alone would mean the owner of this CI machine, which nobody reads. Name the machine, as in `<machine>/admin`.',
    );
  }
  return all ? [EVERYONE] : addresses;
}

/** Resolves the addresses. If one matches nobody, fetches and tries once more. */
async function findRecipients(
  context: Context,
  caller: Caller,
  addresses: string[],
  { task, here = false }: SendOptions,
): Promise<Pick<Pool, 'recipients'> & Partial<Pool>> {
  const { store } = context;
  const { heads } = await readSettings(store);
  const resolve = (): Pick<Pool, 'recipients'> => {
    const addressing = { roster: readRoster(store.index), home: store.machine, sender: caller.reader, heads };
    return task
      ? resolvePool(context, addressing, addresses, here)
      : { recipients: resolveRecipients(addressing, addresses) };
  };
  // Always fetch before resolving a group: a stale roster would silently leave out new seats.
  const isGroup = !here && addresses.some((address) => address === EVERYONE || address.includes(':'));
  try {
    if (!isGroup || !store.config.remote) return resolve();
  } catch (error) {
    if (!store.config.remote || !(error instanceof MailboxError) || error.code === 'too_large') throw error;
  }
  // The warning omits the cause, since the push that follows reports it.
  if (await fetchQuietly(context))
    context.warn('The remote was not reached, so the address was looked up in the last fetched roster.');
  return resolve();
}

function warnAbout({ store, warn }: Context, recipients: Reader[], addresses: string[]): void {
  const roster = readRoster(store.index);
  const silent = recipients.filter((reader) => {
    const { seat } = splitReader(reader);
    const since = lastActivity(store.index, seat).at ?? Date.now();
    return (
      roster.seats.get(seat)?.type === 'agent' &&
      Date.now() - since > SILENT_AFTER_MS &&
      !isPartial(store) &&
      !occupantOf(store, reader) &&
      stateOfReader(store, reader)?.state !== 'ended'
    );
  });
  const names = silent.map((reader) => showSeat(roster, splitReader(reader).seat));
  if (silent.length > 0) warn(`${someNames(names)}: silent for over a day, so this may go unread.`);
  for (const seat of roster.seats.values()) {
    const { id, identity } = seat;
    if (!isActive(seat) && identity !== ADMIN && addresses.includes(identity))
      warn(`${showSeat(roster, id)} has that handle too, but its machine is marked as gone.`);
  }
}

function withTaskDefaults(options: SendOptions): SendOptions {
  if (options.here && !options.task)
    throw new MailboxError('usage', '--here says who may take a task, so it needs --task.');
  if (options.task && (options.reply ?? 'required') !== 'required')
    throw new MailboxError('usage', 'A task always needs an answer. Leave --reply out.');
  return options.task ? { ...options, reply: 'required' } : options;
}

export async function send(context: Context, given: SendOptions): Promise<Sent> {
  const { store } = context;
  const options = withTaskDefaults(given);
  const caller = await requireCaller(context, { mayDeclareTrack: true });
  const addresses = addressesOf(options, store.env);
  await checkContent(options);
  requireWritable(store);
  const parent = options.replyTo === undefined ? undefined : await requireMessage(context, options.replyTo);
  await prepareThread(context, options.thread);
  const routing = {
    subject: options.subject ?? firstLine(options.body),
    thread: options.thread === undefined ? parent?.thread : resolveThread(store, options.thread, { mayBeNew: true }),
    replyTo: parent?.id,
    addressed: options.key === undefined ? undefined : addresses,
    here: options.here ? requireCloneId(store) : undefined,
    ...whereWritten(store),
  };
  const { recipients, task } = await findRecipients(context, caller, addresses, options).catch((error) => {
    // A repeat with the same key succeeds even if its recipient has retired since.
    const nobody = { recipients: [], task: options.task ? [] : undefined };
    if (findRepeat(store, caller, draftMessage(caller, options, { ...routing, ...nobody, to: [] }))) return nobody;
    throw error;
  });
  const to = recipientLabels(readRoster(store.index), recipients);
  warnAbout(context, recipients, addresses);

  const { message, repeated } = await append(store, (write) => {
    const record = draftMessage(caller, options, { ...routing, to, recipients, task });
    const repeat = findRepeat(store, caller, record);
    if (!repeat && caller.track) writeTrack(store, write, caller.seat, caller.track);
    return { message: repeat ?? writeMessage(store, write, record, options), repeated: Boolean(repeat) };
  });
  return ringAndPush(context, message, { repeated, urgent: needsDeclaring(caller) });
}

export const SEND = operation({
  describe: 'Send a message. It is committed first, so it works offline.',
  input: INPUT,
  page: ['to', 'subject', 'task', ...PAGE_CONTENT],
  run: send,
});
