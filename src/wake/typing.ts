// Paste the line, verify it on screen, then press Enter. Any failure after the paste marks the ring unclear, with no
// retry.

import { composerHolds } from '../harnesses/read-screen.ts';
import { messageOf } from '../mail/errors.ts';
import type { Occupant, Pane } from '../store/local/occupants.ts';
import type { Ring } from '../store/local/rings.ts';
import { advance } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';
import { pause, pollUntil } from '../system/pause.ts';
import { processId } from '../system/processes.ts';
import { type Observation, observe, reasonToHold } from './gate.ts';
import { multiplexerNamed, serverOf } from './multiplexers/all.ts';
import { instructionIn } from './notice.ts';

const ECHO_TIMEOUT_MS = 3000;
/** A draft can vanish for one frame during a redraw, so the composer must be seen empty twice. */
const BETWEEN_LOOKS_MS = 35;

export function attemptOn(occupant: Occupant, line: string): Ring['attempt'] {
  return {
    line,
    occupant: occupant.id,
    target: occupant.pane ? JSON.stringify(occupant.pane) : occupant.id,
    ringer: processId(process.pid),
  };
}

/** Whether the composer contains exactly our line, and it is safe to send a key. */
export function holdsOnly(seen: Observation, line: string): boolean {
  return !seen.obstacle && ['idle', 'working'].includes(seen.activity) && composerHolds(seen, line);
}

/** Waits for the line to leave the composer. False on a timeout, or if the pane cannot be read. */
export function waitUntilGone(store: Store, occupant: Occupant, line: string): Promise<boolean> {
  const instruction = instructionIn(line).replace(/\s/g, '');
  return pollUntil(() => {
    const { view, isShell, harness, activity, composer = '' } = observe(occupant, store.env);
    // A plain prompt disappears while its program works, so that counts as gone. An unrecognised agent screen does not.
    const canBeRead = view !== undefined && !isShell && !(harness.layout && activity === 'unknown');
    return canBeRead && !composer.replace(/\s/g, '').includes(instruction);
  }, ECHO_TIMEOUT_MS);
}

/** Runs `keys` for a `typing` ring. Marks the ring unclear if `keys` returns a reason or throws, and otherwise rung. */
async function finish(store: Store, ring: Ring, keys: () => Promise<string | undefined>): Promise<void> {
  const reason = await keys().catch(messageOf);
  advance(store, ring, reason ? 'doubt' : 'submit', { reason });
}

async function enter(store: Store, occupant: Occupant, line: string, pauseMs = 0): Promise<string | undefined> {
  const pane = occupant.pane as Pane;
  const isShown = (): Promise<boolean> =>
    pollUntil(() => holdsOnly(observe(occupant, store.env), line), ECHO_TIMEOUT_MS);
  // Start the pause once the paste is on screen: a busy agent reads it late, and would treat an early Enter as part of
  // it.
  if (!(await isShown()) || !(await pause(pauseMs).then(isShown))) {
    return 'the line was pasted, but the composer did not hold exactly that, so Enter was not sent';
  }
  serverOf(pane, store.env).pressEnter(pane.id);
  return (await waitUntilGone(store, occupant, line))
    ? undefined
    : 'Enter was sent, but the line did not leave the composer';
}

/** Presses Enter for a ring whose line is already in the composer. */
export function submitLine(store: Store, ring: Ring, occupant: Occupant, line: string): Promise<void> {
  return finish(store, ring, () => enter(store, occupant, line));
}

/** Checks the gate again, then types and submits the line. The ring must be `typing`, with no key sent yet. */
export async function typeLine(
  store: Store,
  ring: Ring,
  occupant: Occupant,
  line: string,
  urgent: boolean,
): Promise<void> {
  await pause(BETWEEN_LOOKS_MS);
  const seen = observe(occupant, store.env);
  const reason = reasonToHold(seen, urgent);
  if (reason) {
    advance(store, ring, 'abort', { reason });
    return;
  }
  await finish(store, ring, async () => {
    const pane = occupant.pane as Pane;
    serverOf(pane, store.env).paste(pane.id, line);
    const pauseMs = Math.max(seen.harness.enterPauseMs ?? 0, multiplexerNamed(pane.multiplexer).leastEnterPauseMs ?? 0);
    return enter(store, occupant, line, pauseMs);
  });
}
