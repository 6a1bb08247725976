import { expect, test } from 'vitest';
import { soak } from '../soak/run-soak.ts';
import { useWorld } from '../support/team.ts';

test('clones lose and double no mail, hold or notification while their ntfy comes and goes', async () => {
  const options = { clones: 3, seconds: 20, seed: 3, objectFormat: 'sha1', withNtfy: true } as const;
  const { faults, figures } = await soak(useWorld(), options);
  expect(faults).toEqual([]);
  expect(figures.ntfyOutages).toBeGreaterThan(0);
  expect(figures.pings).toBeGreaterThan(0);
});
