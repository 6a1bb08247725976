import { expect, test } from 'vitest';
import {
  retryTime,
  shouldSkipRemote,
  unlessAhead,
  waitBeforePush,
  waitBetweenFetches,
} from '../../src/sync/intervals.ts';
import { NOW, stopClock } from './stopped-clock.ts';

stopClock();
const failure = (kind, attempts, secondsAgo = 0) => ({ kind, attempts, at: NOW - secondsAgo * 1000 });

test.each([
  [-30, undefined, 1],
  [0, 1, 1],
  [20, 1, 6],
  [3600, undefined, 14],
  [0, 50, 5],
  [3600, 200, 20],
])('quiet for %i s, with %s machines on a host, it fetches every %i s', (quiet, machines, seconds) =>
  expect(waitBetweenFetches(quiet * 1000, machines)).toBe(seconds * 1000),
);

test.each([
  [undefined, 2],
  [1, 30],
  [4, 120],
  [100, 240],
])('with %s machines on a host, an ack waits %i s for other mail', (machines, seconds) =>
  expect(waitBeforePush(machines)).toBe(seconds * 1000),
);

test.each([
  ['offline', 1, 1],
  ['race', 3, 4],
  ['hung', 2000, 14],
  ['overloaded', 1, 30],
  ['content', 3, 120],
  ['protected', 2000, 600],
])('after %s, %i times over, it tries again in %i s', (kind, attempts, seconds) =>
  expect(retryTime(failure(kind, attempts))).toBe(NOW + seconds * 1000),
);

test.each([
  ['overloaded', 29, false, true],
  ['overloaded', 30, true, false],
  ['hung', 59, true, true],
  ['slow', 59, true, true],
  ['hung', 60, true, false],
  ['hung', 1, false, false],
  ['offline', 0, true, false],
])('%s %i s ago, courier retrying: %s, spares the remote: %s', (kind, secondsAgo, isRetrying, spares) =>
  expect(shouldSkipRemote(failure(kind, 1, secondsAgo), isRetrying)).toBe(spares),
);

test('times that were noted before the clock was put back hold nothing up', () => {
  expect(retryTime(failure('overloaded', 5, -1))).toBe(0);
  for (const kind of ['overloaded', 'hung']) expect(shouldSkipRemote(failure(kind, 1, -3600), true)).toBe(false);
  expect([undefined, NOW + 1000, NOW + 1001].map((time) => unlessAhead(time, 1000))).toEqual([0, NOW + 1000, 0]);
});
