import { MailboxError } from '../../mail/errors.ts';
import { duration } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import type { Seat } from '../../mail/roster.ts';
import { fact } from '../../store/local/notes.ts';
import type { Context } from '../call/context.ts';
import { ticks } from '../call/on-change.ts';
import { renewSeat } from '../roster/expiring-seats.ts';

export const WAIT_LIMITS = {
  timeout: duration('Exit 1 after this long, counted across runs. The default is 10m; 0 is never', 'ms'),
  maxWait: duration('Print "waiting" and exit 0 after this long, so that you can run it again. The default is 4m', 's'),
};

/** Without `maxWait` a wait never pauses. The command line and MCP set a default, since harnesses kill long calls. */
export type WaitLimits = Input<typeof WAIT_LIMITS>;

export interface Wait<Result> {
  /** The waiting seat. It is renewed during the wait, so that it does not expire. */
  seat: Seat;
  /** Runs with the same name share one timeout. */
  name: string;
  /** Returns undefined to keep waiting. `hasWaited` is false on the first call, which is immediate. */
  check(hasWaited: boolean): Promise<Result | undefined>;
  /** Describes the progress so far, for the message at a pause or a timeout. */
  progress(): string;
}

const DEFAULT_TIMEOUT_MS = 600_000;
/** A paused wait that is not resumed within this time starts its timeout again. */
const ABANDONED_AFTER_MS = 5 * 60_000;

export async function waitAcrossRuns<Result>(
  context: Context,
  { timeout = DEFAULT_TIMEOUT_MS, maxWait = 0 }: WaitLimits,
  { seat, name, check, progress }: Wait<Result>,
): Promise<Result | undefined> {
  const { store } = context;
  const pausedWait = fact<{ started: number; paused: number }>(`wait ${name}`);
  const earlier = pausedWait.get(store);
  const started = earlier && Date.now() - earlier.paused < ABANDONED_AFTER_MS ? earlier.started : Date.now();
  const deadline = timeout > 0 ? started + timeout : Number.POSITIVE_INFINITY;
  const pauseAt = maxWait > 0 ? Date.now() + maxWait : Number.POSITIVE_INFINITY;
  pausedWait.set(store, undefined);
  let looks = 0;
  const everyMs = seat.lifetime && Math.min(seat.lifetime / 4, 5000);
  for await (const _ of ticks(context, { until: Math.min(deadline, pauseAt), everyMs })) {
    await renewSeat(context, seat);
    const result = await check(looks++ > 0);
    if (result !== undefined) return result;
  }
  if (Date.now() >= deadline)
    throw new MailboxError('timeout', `Timed out after ${timeout} ms. ${progress()} Repeat this to wait longer.`);
  pausedWait.set(store, { started, paused: Date.now() });
  context.warn(`waiting: ${progress()} Repeat this to go on waiting.`);
  return undefined;
}
