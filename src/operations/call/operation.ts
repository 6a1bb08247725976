import { operand, required, text, toggle } from '../../mail/fields.ts';
import type { Fields, Input } from '../../mail/input.ts';
import type { Context } from './context.ts';

/** Receives the mail that an operation is about to ack. */
export interface Listener<Result> {
  /** Throws if the output is closed. Runs before the ack, under the write lock, so it must not block. */
  print?(result: NonNullable<Result>): void;
  /** It may disconnect unnoticed, as an interrupted MCP client does, so mail that it waited for is left unread. */
  mayLeaveSilently?: boolean;
}

/** All that a surface needs to know to offer an operation. */
export interface Operation<F extends Fields = Fields, Result = unknown> {
  describe: string;
  input: F;
  readOnly?: boolean;
  /** It can block until its signal aborts. */
  waits?: boolean;
  /** The fields that the web page may pass. If unset, the page cannot call this operation. */
  page?: string[];
  run(context: Context, input: Input<F>, listener: Listener<NoInfer<Result>>): Result | Promise<Result>;
}

export const operation = <F extends Fields, Result>(declared: Operation<F, Result>): Operation<F, Result> => declared;

export const MESSAGE_ID = { id: required(operand(text('id', 'A message'))) };

// Surfaces copy these fields into the context. Each operation declares the ones that it uses.
export const AS = { as: text('seat', 'Who is calling') };
export const TRACK = { track: text('slug', 'Act as this track of the seat') };
export const READER = { ...AS, ...TRACK, owner: text('name', "Reach an owner's or a service's mailbox") };
export const OFFLINE = { offline: toggle('Do not fetch first') };
export const REQUIRE_SYNC = { requireSync: toggle('Exit 3 unless it is pushed') };
export const CALL = { ...READER, ...OFFLINE, ...REQUIRE_SYNC };
