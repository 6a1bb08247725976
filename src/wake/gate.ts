import { HARNESSES, harnessRunning } from '../harnesses/all.ts';
import type { Activity, Harness, ScreenReading } from '../harnesses/harness.ts';
import { readScreen } from '../harnesses/read-screen.ts';
import { messageOf } from '../mail/errors.ts';
import type { Occupant } from '../store/local/occupants.ts';
import { findProcess, lookFor } from '../system/processes.ts';
import { serverOf } from './multiplexers/all.ts';
import type { PaneView } from './multiplexers/multiplexer.ts';
import { takesCommands } from './programs.ts';

export interface Observation extends ScreenReading {
  harness: Harness;
  view?: PaneView;
  /** Why no key may be sent, regardless of what the screen shows. */
  obstacle?: string;
  isShell?: boolean;
  /** A sandbox or a container hides the occupant's process from us. */
  isHidden?: boolean;
}

/**
 * A hook fires just before the screen changes, so trust it this long. Then trust the screen: no hook reports an
 * interrupt.
 */
const HOOK_LEADS_SCREEN_MS = 700;

/** Inspects an occupant's process, its pane, and the last report from its hooks. */
export function observe(occupant: Occupant, env: NodeJS.ProcessEnv): Observation {
  const { pane, phase } = occupant;
  const found = lookFor(occupant.process);
  const process = typeof found === 'string' ? undefined : found;
  // A bound shell may have become the agent through `exec`.
  const harness =
    (occupant.harness === 'generic' && process && harnessRunning(process.args)) || HARNESSES[occupant.harness];
  const unseen = (obstacle: string, more?: Partial<Observation>): Observation => ({
    harness,
    activity: phase?.activity ?? 'unknown',
    obstacle,
    ...more,
  });
  if (found === 'hidden')
    return unseen('its process cannot be seen from this sandbox or container', { isHidden: true });
  if (!process) return unseen('its occupant is gone', { activity: 'unknown' });
  const noPlugin = harness.wokenByPlugin && `only its plugin can wake it: see \`mailbox init --agent ${harness.name}\``;
  if (!pane) return unseen(noPlugin || 'it has no pane, so only a hook can tell it');
  let view: PaneView;
  try {
    view = serverOf(pane, env).look(pane.id);
  } catch (error) {
    return unseen(messageOf(error));
  }
  if (noPlugin) return unseen(noPlugin, { view });
  // Every process on a terminal reports the same foreground process group.
  const keyboard = findProcess(view.rootPid)?.foregroundGroup;
  if (keyboard === process.foregroundGroup && takesCommands(process))
    return unseen('the pane holds a shell', { view, isShell: true });
  if (keyboard !== process.group || process.stopped) return unseen('its occupant is not in the foreground of the pane');

  const reading = readScreen(harness, view.screen);
  const hookSays =
    phase && phase.activity !== 'idle' && Date.now() - phase.at < HOOK_LEADS_SCREEN_MS ? phase.activity : undefined;
  const signs = [reading.activity, view.activity, hookSays];
  const activity = (['blocked', 'unknown', 'working'] as const).find((sign) => signs.includes(sign)) ?? 'idle';
  return { ...reading, activity, harness, view, obstacle: view.inMode ? 'the pane is in copy mode' : undefined };
}

const WHY_NOT_IDLE: Record<Activity, string | undefined> = {
  idle: undefined,
  working: 'the agent is working',
  blocked: 'a dialog is open',
  unknown: 'the screen is not recognised',
};

function reasonNotToWake(activity: Activity, urgent: boolean): string | undefined {
  return activity === 'working' && urgent ? undefined : WHY_NOT_IDLE[activity];
}

/**
 * Why a native wake should wait. It types nothing, so for an unrecognised screen it relies on the hooks' last report.
 */
export function reasonNotToWakeNatively(seen: Observation, occupant: Occupant, urgent: boolean): string | undefined {
  return reasonNotToWake(seen.activity === 'unknown' ? (occupant.phase?.activity ?? 'idle') : seen.activity, urgent);
}

/** Undefined only when it is safe to type. */
export function reasonToHold({ obstacle, activity, composer }: Observation, urgent: boolean): string | undefined {
  return (
    obstacle ?? reasonNotToWake(activity, urgent) ?? (composer === '' ? undefined : 'there is a draft in the composer')
  );
}
