import type { Activity, HookMoment } from '../../harnesses/harness.ts';
import type { RingState } from '../../store/local/ring-states.ts';

export interface HookSituation {
  moment: HookMoment;
  /** A turn-end hook has already made this turn continue once. */
  continued?: boolean;
  /** What the agent's hooks last reported, if any has. */
  activity?: Activity;
  /** The agent's context was cleared, and it has not been briefed since. */
  forgot?: boolean;
  isOwner?: boolean;
  /** A task was just offered to the agent. That continues the turn even if `continued` is set. */
  hasOffer?: boolean;
}

export interface HookPlan {
  says?: 'briefing' | 'news';
  /** Rings in these states are delivered by the hook's text, so the doorbell must not deliver them again. */
  takes: RingState[];
}

/** Harnesses also fire the session-start hook after a compaction, in the middle of a turn. */
function isMidTurn({ moment, activity }: HookSituation): boolean {
  return moment === 'start' && activity === 'working';
}

export function planHook(situation: HookSituation): HookPlan {
  const { moment, continued, activity, forgot, isOwner, hasOffer } = situation;
  if (moment === 'start' || (moment === 'prompt' && forgot)) {
    // A briefing does not start a turn. It replaces a ring only if the agent is about to read it: a turn is under way,
    // or a person has just started the agent.
    const willBeRead = moment === 'prompt' || isMidTurn(situation) || (!activity && !isOwner);
    return { says: 'briefing', takes: willBeRead ? ['held', 'unbound', 'silent'] : [] };
  }
  if (moment === 'prompt') return { says: 'news', takes: ['held', 'unbound', 'silent', 'muted'] };
  // Output at the end of a turn wakes the agent, so `silent` and `muted` rings wait for the next prompt.
  if (moment === 'turn-end' && (!continued || hasOffer)) return { says: 'news', takes: ['held', 'unbound'] };
  return { takes: [] };
}

const ACTIVITIES: Partial<Record<HookMoment, Activity>> = {
  start: 'idle',
  prompt: 'working',
  'turn-end': 'idle',
  working: 'working',
  blocked: 'blocked',
  idle: 'idle',
};

/** What the agent is doing once the hook has answered. */
export function activityAfter(situation: HookSituation, hasSpoken: boolean): Activity | undefined {
  const continues = isMidTurn(situation) || (situation.moment === 'turn-end' && hasSpoken);
  return continues ? 'working' : ACTIVITIES[situation.moment];
}
