import { expect, test } from 'vitest';
import { isNews } from '../../src/operations/roster/seat-states.ts';
import { timeToPublishStates } from '../../src/sync/intervals.ts';
import { seededRandom } from '../support/random.ts';

const published = (state, clone) => ({ state, clone, at: 100, codeBranch: 'main' });

test.each([
  ['running', 50, undefined, undefined, true],
  ['running', 50, 'running', 'ours', false],
  ['ended', 50, 'running', 'ours', true],
  ['ended', 50, 'running', 'theirs', false],
  ['ended', 150, 'running', 'theirs', true],
  ['running', 50, 'ended', 'theirs', true],
  ['running', 50, 'blocked', 'theirs', false],
  ['blocked', 150, 'running', 'theirs', true],
])('%s here, bound at %i, against %s from %s at 100: news is %s', (state, boundAt, last, clone, expected) =>
  expect(isNews({ state, boundAt, since: 0, codeBranch: 'main' }, last && published(last, clone), 'ours')).toBe(
    expected,
  ),
);

test('whenever agents start and end, a change waits at most five minutes, and pushes are five minutes apart', () => {
  const random = seededRandom(15);
  const FIVE_MINUTES = 300_000;
  for (let [n, pushedAt] = [0, 0]; n < 1000; n++) {
    const changedAt = pushedAt + random.below(2 * FIVE_MINUTES);
    const due = timeToPublishStates(changedAt, pushedAt, false);
    expect(due - changedAt).toBeLessThanOrEqual(FIVE_MINUTES);
    expect(due - pushedAt).toBeGreaterThanOrEqual(FIVE_MINUTES);
    pushedAt = due;
  }
});
