import type { Activity } from '../../harnesses/harness.ts';
import { MailboxError } from '../../mail/errors.ts';
import { choice, duration, operand, required, text } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { identityOf, readerOf, splitReader } from '../../mail/names.ts';
import { activeSeats, labelOf } from '../../mail/roster.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { allOccupants, getOccupant, isLive, occupantOf } from '../../store/local/occupants.ts';
import { pause } from '../../system/pause.ts';
import { observe } from '../../wake/gate.ts';
import { findOwnSeat } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { operation } from '../call/operation.ts';

const INPUT = {
  seat: required(operand(text('seat', 'The agent'))),
  until: required(choice(['idle', 'turn-ended', 'blocked'], 'With turn-ended, it has to work and then stop')),
  timeout: duration('The default is 10m; 0 is never', 'ms'),
  track: text('slug', "That track's agent"),
};

const POLL_MS = 150;

/** Polls one agent's pane until it reaches the state. This does not show that the agent read any message. */
async function waitForPane(
  context: Context,
  { seat: seatName, until, timeout = 600_000 }: Input<typeof INPUT>,
): Promise<{ seat: string; state: string }> {
  const { store, signal } = context;
  const elsewhere = activeSeats(readRoster(store.index)).filter(
    ({ identity }) => identity === identityOf(seatName.toLowerCase()),
  );
  if (elsewhere.length > 0 && elsewhere.every(({ machine }) => machine.fingerprint !== store.machine)) {
    throw new MailboxError(
      'pane',
      `${elsewhere.map(labelOf).join(' or ')} is on another machine, and only a local pane can be watched. \`mailbox await <id>\` waits for an answer from anywhere.`,
    );
  }
  const seat = findOwnSeat(store, seatName);
  const reader = readerOf(seat.id, context.track);
  const bound = allOccupants(store).filter(
    (occupant) => (context.track ? occupant.reader : splitReader(occupant.reader ?? '').seat) === reader,
  );
  const watched = occupantOf(store, reader) ?? bound.findLast(isLive) ?? bound.at(-1);
  if (!watched)
    throw new MailboxError(
      'pane',
      `No agent is bound to ${seat.identity} in this clone. Run \`mailbox register ${seat.identity}\` in its pane.`,
    );

  const deadline = timeout > 0 ? Date.now() + timeout : Number.POSITIVE_INFINITY;
  let hasWorked = false;
  let activity: Activity = 'unknown';
  for (; Date.now() < deadline; await pause(POLL_MS)) {
    signal?.throwIfAborted();
    const occupant = getOccupant(store, watched.id);
    if (!occupant || occupant.reader !== watched.reader || !isLive(occupant)) {
      throw new MailboxError('occupant_changed', `The agent that held ${seat.identity} has ended or been replaced.`);
    }
    const seen = observe(occupant, store.env);
    activity = seen.activity;
    // A harness with no known layout has no busy indicator, so a missing prompt counts as working.
    hasWorked ||= activity === 'working' || (activity === 'unknown' && !seen.obstacle && !seen.harness.layout);
    const reached = {
      idle: activity === 'idle' && !seen.composer,
      'turn-ended': activity === 'idle' && hasWorked,
      blocked: activity === 'blocked',
    };
    if (reached[until]) return { seat: labelOf(seat), state: until };
  }
  throw new MailboxError(
    'timeout',
    `${seat.identity} was not ${until} within ${timeout} ms. It was last seen as ${activity}.`,
  );
}

export const WAIT = operation({
  describe: "Wait for a local agent's pane to reach a state. Exits 4 if the agent ends or is replaced.",
  input: INPUT,
  waits: true,
  run: waitForPane,
});
