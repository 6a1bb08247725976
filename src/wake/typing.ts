// Paste, verify, then Enter. Whatever goes wrong after the first key, the ring is left unclear and never typed again.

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
/** A draft can vanish for a frame, so the composer must be seen empty twice. */
const BETWEEN_LOOKS_MS = 35;

export function attemptOn(occupant: Occupant, line: string): Ring['attempt'] {
  return {
    line,
    occupant: occupant.id,
    target: occupant.pane ? JSON.stringify(occupant.pane) : occupant.id,
    ringer: processId(process.pid),
  };
}

/** Whether our line, and nothing else, is in a composer that a key would reach. */
export function holdsOnly(seen: Observation, line: string): boolean {
  return !seen.obstacle && ['idle', 'working'].includes(seen.activity) && composerHolds(seen, line);
}

/** Whether the line has left the composer, as far as the pane can be seen. */
export function waitUntilGone(store: Store, occupant: Occupant, line: string): Promise<boolean> {
  const instruction = instructionIn(line).replace(/\s/g, '');
  return pollUntil(() => {
    const { view, isShell, harness, activity, composer = '' } = observe(occupant, store.env);
    // A plain prompt is gone while its program works. An agent's screen that cannot be read shows nothing either way.
    const canBeRead = view !== undefined && !isShell && !(harness.layout && activity === 'unknown');
    return canBeRead && !composer.replace(/\s/g, '').includes(instruction);
  }, ECHO_TIMEOUT_MS);
}

/** Runs the keys of a ring that is `typing`, and ends it as rung or unclear. The keys return why it is unclear. */
async function finish(store: Store, ring: Ring, keys: () => Promise<string | undefined>): Promise<void> {
  const reason = await keys().catch(messageOf);
  advance(store, ring, reason ? 'doubt' : 'submit', { reason });
}

async function enter(store: Store, occupant: Occupant, line: string, pauseMs = 0): Promise<string | undefined> {
  const pane = occupant.pane as Pane;
  const isShown = (): Promise<boolean> =>
    pollUntil(() => holdsOnly(observe(occupant, store.env), line), ECHO_TIMEOUT_MS);
  // The pause counts from the echo: a busy agent reads the paste late, and would take a prompt Enter for part of it.
  if (!(await isShown()) || !(await pause(pauseMs).then(isShown))) {
    return 'the line was pasted, but the composer did not hold exactly that, so Enter was not sent';
  }
  serverOf(pane, store.env).pressEnter(pane.id);
  return (await waitUntilGone(store, occupant, line))
    ? undefined
    : 'Enter was sent, but the line did not leave the composer';
}

/** For a ring whose line is standing in the composer. */
export function submitLine(store: Store, ring: Ring, occupant: Occupant, line: string): Promise<void> {
  return finish(store, ring, () => enter(store, occupant, line));
}

/** For a ring that is `typing`, of which no key has been sent. */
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
