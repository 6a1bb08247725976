import { MailboxError } from '../mail/errors.ts';
import { type Fields, type Given, matchNames, parseInput, type Unchecked } from '../mail/input.ts';
import * as OPERATIONS from '../operations/all.ts';
import type { Call, Context, Place } from '../operations/call/context.ts';
import { openMailboxStore } from '../operations/call/open.ts';
import { CALL, type Operation } from '../operations/call/operation.ts';
import { perform } from '../operations/call/perform.ts';
import { explain } from '../operations/call/system-errors.ts';
import type { INIT_INPUT, Initialised } from '../operations/clone/init.ts';
import type { Acked } from '../operations/reading/ack.ts';
import type { MessageView } from '../operations/reading/message-view.ts';
import { EVENTS, type MailEvent } from '../operations/waiting/events.ts';
import { WATCH } from '../operations/waiting/watch.ts';
import { reword } from '../output/way-out.ts';
import { closeStore } from '../store/store.ts';

export type { ErrorCode } from '../mail/errors.ts';
export type { Status } from '../operations/clone/status.ts';
export type { Claim } from '../operations/reading/claim.ts';
export type { Found, History } from '../operations/reading/history.ts';
export type { Listing } from '../operations/reading/inbox.ts';
export type { Shown, ShownThread } from '../operations/reading/show.ts';
export type { SeatView } from '../operations/roster/seats.ts';
export type { Sent } from '../operations/sending/after-send.ts';
export type { Answers } from '../operations/waiting/await.ts';
export type { Acked, MailEvent, MessageView };
export { MailboxError };
export type SendOptions = Given<typeof OPERATIONS.send.input>;

/** Options that every method takes, and that `openMailbox` takes as defaults. Each matches the flag of that name. */
export type CallOptions = Given<typeof CALL> & { signal?: AbortSignal };

export interface OpenOptions extends CallOptions {
  /** Any directory in the clone. The default is the process's own. */
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Gets what the command line would print on stderr. */
  onWarning?(text: string): void;
}

type OperandOf<F> = { [Name in keyof F]: F[Name] extends { operand: true } ? Name : never }[keyof F];
type Options<F extends Fields> = Given<Omit<F, OperandOf<F>>> & CallOptions;
type Last<Argument> = Record<never, never> extends Argument ? [options?: Argument] : [options: Argument];
type Arguments<F extends Fields> = [OperandOf<F>] extends [never]
  ? Last<Options<F>>
  : [operand: NonNullable<F[OperandOf<F>]['loose']>, ...Last<Options<F>>];
type Method<Declared> =
  Declared extends Operation<infer F, infer Result> ? (...given: Arguments<F>) => Promise<Result> : never;
type Methods = { [Name in keyof typeof OPERATIONS]: Method<(typeof OPERATIONS)[Name]> };

/** The commands, as methods that return what `--json` prints. A refusal rejects with a MailboxError. */
export interface Mailbox extends Methods {
  ackAll(options?: CallOptions): Promise<Acked>;
  /** `watch` and `events` start at the first `next()`, and end when the loop is left or the signal aborts. */
  watch(options?: Options<typeof WATCH.input>): AsyncIterableIterator<MessageView>;
  events(options?: Options<typeof EVENTS.input>): AsyncIterableIterator<MailEvent>;
  /** Aborts what is still waiting, and closes the databases. */
  close(): Promise<void>;
}

function placeOf({ cwd = process.cwd(), env = process.env }: OpenOptions): Place {
  return { cwd, env: { ...env } };
}

function callOf(fields: Fields, options: OpenOptions): Call {
  const { signal, onWarning } = options;
  return {
    ...parseInput(CALL, { ...options }),
    signal,
    warn: (text) => onWarning?.(reword(text, { ...CALL, ...fields })),
  };
}

/** Returns the options that are input fields. Throws on one that is neither a field nor in OpenOptions. */
function givenIn(fields: Fields, options: OpenOptions): Unchecked {
  if (typeof options !== 'object') throw new MailboxError('usage', 'Give the options as an object.');
  const given = Object.entries(options).filter(([name]) => !['cwd', 'env', 'onWarning', 'signal'].includes(name));
  return matchNames({ ...CALL, ...fields }, Object.fromEntries(given));
}

function failure(fields: Fields, thrown: unknown): unknown {
  const error = explain(thrown);
  if (error instanceof MailboxError) error.message = reword(error.message, { ...CALL, ...fields });
  return error;
}

/** `mailbox init`. */
export async function initMailbox(options: OpenOptions & Given<typeof INIT_INPUT> = {}): Promise<Initialised> {
  const { INIT_INPUT: fields, init } = await import('../operations/clone/init.ts');
  try {
    return await init(placeOf(options), callOf(fields, options), parseInput(fields, givenIn(fields, options)));
  } catch (error) {
    throw failure(fields, error);
  }
}

export async function openMailbox(defaults: OpenOptions = {}): Promise<Mailbox> {
  const open = async () => openMailboxStore(placeOf(defaults), callOf({}, { ...defaults, ...givenIn({}, defaults) }));
  const store = await open().catch((error) => Promise.reject(failure({}, error)));
  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();

  function closeAfter<T>(work: Promise<T>): Promise<T> {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => running.delete(settled));
    running.add(settled);
    return work;
  }

  async function start<F extends Fields, Result>(
    { input: fields, waits, run }: Operation<F, Result>,
    options: CallOptions | undefined,
    more: Unchecked = {},
  ): Promise<{ context: Context; result: Result }> {
    try {
      if (closing.signal.aborted) throw new MailboxError('usage', 'This mailbox is closed. Call openMailbox again.');
      const given = { ...givenIn(fields, options ?? {}), ...more };
      const input = parseInput(fields, given);
      const context = { ...callOf(fields, { ...defaults, ...options, ...given }), store };
      if (waits) context.signal = AbortSignal.any([closing.signal, context.signal ?? []].flat());
      return { context, result: await closeAfter(perform(context, (own) => run(own, input, {}))) };
    } catch (error) {
      throw failure(fields, error);
    }
  }

  function methodFor(declared: Operation): (...given: never[]) => Promise<unknown> {
    const operand = Object.keys(declared.input).find((name) => declared.input[name]?.operand);
    return async (first, second) =>
      (await (operand ? start(declared, second, { [operand]: first }) : start(declared, first))).result;
  }

  async function* stream<F extends Fields, Item>(
    declared: Operation<F, AsyncGenerator<Item>>,
    options?: CallOptions,
  ): AsyncGenerator<Item> {
    const { context, result: items } = await start(declared, options);
    // A generator that is suspended at `yield` cannot check the signal, so end it here or it would keep polling.
    const end = (): unknown => closeAfter(items.return(undefined)).catch(() => {});
    context.signal?.addEventListener('abort', end);
    try {
      if (!context.signal?.aborted) yield* items;
    } catch (error) {
      if (!context.signal?.aborted) throw failure(declared.input, error);
    } finally {
      context.signal?.removeEventListener('abort', end);
    }
  }

  const methods = Object.entries(OPERATIONS).map(([name, declared]) => [name, methodFor(declared)]);
  return {
    ...Object.fromEntries(methods),
    ackAll: async (options) => (await start(OPERATIONS.ack, options, { all: true })).result,
    watch: (options) => stream(WATCH, options),
    events: (options) => stream(EVENTS, options),
    async close() {
      closing.abort();
      await Promise.all(running);
      closeStore(store);
    },
  };
}
