import { expect, test } from 'vitest';
import { useWorld } from '../support/team.ts';
import { soak } from './run-soak.ts';

test('three clones lose and double nothing through kills, outages and wrong clocks', async () => {
  const { faults, commands } = await soak(useWorld(), { clones: 3, seconds: 8, seed: 1 });
  expect(faults).toEqual([]);
  expect(commands).toBeGreaterThan(0);
});
