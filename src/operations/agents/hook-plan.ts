import type { Activity, HookMoment } from '../../harnesses/harness.ts';
import type { RingState } from '../../store/local/ring-states.ts';

export interface HookSituation {
  moment: HookMoment;
  /** A hook has already continued this turn. */
  continued?: boolean;
  /** What the agent's hooks last reported, if any has. */
  activity?: Activity;
  /** Its context was cleared, and it has not been told its seat since. */
  forgot?: boolean;
  isOwner?: boolean;
  /** It has been offered a task, which continues a turn however many have been continued before. */
  hasOffer?: boolean;
}

export interface HookPlan {
  says?: 'briefing' | 'news';
  /** The rings that what it says stands for, so that they are not rung as well. */
  takes: RingState[];
}

/** A compaction starts a session in the middle of a turn. */
function isMidTurn({ moment, activity }: HookSituation): boolean {
  return moment === 'start' && activity === 'working';
}

export function planHook(situation: HookSituation): HookPlan {
  const { moment, continued, activity, forgot, isOwner, hasOffer } = situation;
  if (moment === 'start' || (moment === 'prompt' && forgot)) {
    // A briefing starts no turn, so it stands for a ring only when one is under way, or a person has just started the agent.
    const willBeRead = moment === 'prompt' || isMidTurn(situation) || (!activity && !isOwner);
    return { says: 'briefing', takes: willBeRead ? ['held', 'unbound', 'silent'] : [] };
  }
  if (moment === 'prompt') return { says: 'news', takes: ['held', 'unbound', 'silent', 'muted'] };
  // At the end of a turn, news wakes the agent, so mail that must ring nothing waits for a prompt.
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
  const goesOn = isMidTurn(situation) || (situation.moment === 'turn-end' && hasSpoken);
  return goesOn ? 'working' : ACTIVITIES[situation.moment];
}
