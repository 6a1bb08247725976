// The state machine of a ring. Only `typing` touches a pane, and once keys may have been sent it is never retried
// automatically.

const TRANSITIONS = {
  /** Waiting until it is safe to type. Nothing has been typed. */
  held: { type: 'typing', announce: 'rung', show: 'shown', claim: 'claimed', unbind: 'unbound', withdraw: 'withdrawn' },
  /** Saved before the first keystroke, so that a crash while typing can be detected. */
  typing: { submit: 'rung', abort: 'held', doubt: 'unclear' },
  /** Keys may have reached the pane. A person must decide what to do. */
  unclear: { complete: 'typing', discard: 'discarded', requeue: 'held' },
  /** Nobody is bound to the seat in this clone. */
  unbound: { requeue: 'held', announce: 'rung', withdraw: 'withdrawn' },
  /** Sent with --no-nudge. A hook mentions it with the next prompt. */
  silent: { announce: 'rung', requeue: 'held' },
  /** Stopped by the loop limit: two agents keep answering each other. */
  muted: { announce: 'rung', requeue: 'held', withdraw: 'withdrawn' },
  withdrawn: { requeue: 'held' },
  discarded: { requeue: 'held' },
  rung: { requeue: 'held' },
  /** Shown on the status line, because the pane holds a shell. */
  shown: {},
  /** Its mail was claimed or retracted before it was typed. */
  claimed: {},
} as const;

export type RingState = keyof typeof TRANSITIONS;
export type RingEvent = { [State in RingState]: keyof (typeof TRANSITIONS)[State] }[RingState];

/** A recipient's wake state: that of its ring, or one of these when it has no ordinary ring in this clone. */
export type WakeState = RingState | 'standby' | 'remote' | 'spawned';

/** Undefined when the event cannot happen in that state. */
export function nextState(state: RingState, event: RingEvent): RingState | undefined {
  return (TRANSITIONS[state] as Partial<Record<RingEvent, RingState>>)[event];
}
