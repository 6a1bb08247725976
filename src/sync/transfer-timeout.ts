import { hungRemote, type RemoteError, slowRemote } from './failures.ts';

export interface TransferLimits {
  /** A person is at the terminal, so git may ask for a password. */
  interactive?: boolean;
  deadline?: number;
  /** Let a transfer that is in progress run past the deadline. */
  finishTransfer?: boolean;
}

const LONGEST_SILENCE_MS = 30_000;
/** Allows for a person typing a password, or for git's silent connectivity check of a long history. */
export const EXTENDED_SILENCE_MS = 15 * 60_000;
const TIME_TO_START_MS = 5000;
/** 16 kbit/s. A slower connection is treated as dead. */
const SLOWEST_BYTES_PER_MS = 2;
/** An upper bound on what ssh and the kernel buffer on a connection that slow. */
const MAX_UNSEEN_BYTES = 4_000_000;

/** A monotonic clock. */
const monotonicMs = (): number => process.uptime() * 1000;

const TRANSFER = /(Enumerating|Counting|Receiving|Writing) objects|remote: (Total|Found) \d/;
const LONG_HISTORY = /(Receiving|Writing) objects: +100% \(\d{5}/;

/**
 * Times out a git fetch or push by watching its output. During a transfer, the allowed silence is extended by the time
 * that `unseenBytes` take on the slowest connection. `unseenBytes` is called only once git has been slow.
 */
export function watchTransfer(
  { interactive, finishTransfer, deadline = Number.POSITIVE_INFINITY }: TransferLimits,
  unseenBytes: () => number,
  giveUp: (reason: RemoteError) => void,
): { heard(text: string): void; stop(): void } {
  let lastHeard = monotonicMs();
  let isTransferring = false;
  let isPatient = interactive;
  let carryingMs: number | undefined;
  // A fetch that ran past the deadline must still leave the following push time to start.
  const end = finishTransfer ? Math.max(deadline, Date.now() + TIME_TO_START_MS) : deadline;
  const untilDeadline = (): number => (isTransferring && finishTransfer ? Number.POSITIVE_INFINITY : end - Date.now());
  const look = (): void => {
    if (isTransferring) carryingMs ??= Math.min(unseenBytes(), MAX_UNSEEN_BYTES) / SLOWEST_BYTES_PER_MS;
    const silence = monotonicMs() - lastHeard - (carryingMs ?? 0);
    const left = Math.min((isPatient ? EXTENDED_SILENCE_MS : LONGEST_SILENCE_MS) - silence, untilDeadline());
    if (left > 0) timer = setTimeout(look, Math.min(left, LONGEST_SILENCE_MS));
    else giveUp(silence < 0 ? slowRemote() : hungRemote());
  };
  let timer = setTimeout(look, Math.min(LONGEST_SILENCE_MS, untilDeadline()));
  return {
    heard(text) {
      lastHeard = monotonicMs();
      isTransferring ||= TRANSFER.test(text);
      isPatient ||= LONG_HISTORY.test(text);
    },
    stop: () => clearTimeout(timer),
  };
}
