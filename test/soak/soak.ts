// npm run soak -- [--clones 20] [--seconds 300] [--seed 1] [--sha256]

import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { hasNtfy } from '../support/ntfy.ts';
import { World } from '../support/world.ts';
import { soak } from './run-soak.ts';

const { values } = parseArgs({
  options: {
    clones: { type: 'string', default: '20' },
    seconds: { type: 'string', default: '300' },
    seed: { type: 'string', default: String(Date.now() % 1_000_000) },
    sha256: { type: 'boolean' },
  },
});
const options = { clones: Number(values.clones), seconds: Number(values.seconds), seed: Number(values.seed) };
const world = new World();
console.log(`${options.clones} clones for ${options.seconds} s, with seed ${options.seed}, in ${world.root}`);
const withNtfy = hasNtfy();
if (!withNtfy) console.log('There is no ntfy on PATH or in NTFY, so no clone has a signal or notifications.');
const { faults, figures, ledger } = await soak(world, {
  ...options,
  withNtfy,
  objectFormat: values.sha256 ? 'sha256' : 'sha1',
});
console.table(figures);
console.log(
  faults.join('\n') ||
    'Every accepted message and ack is in every clone, once. Every hold has one holder, who knows it, and every loser was told. fsck is clean.',
);
// After a fault, the clones and what their seats were told are kept to be looked at.
writeFileSync(`${world.root}/holds.jsonl`, ledger.holds.map((event) => JSON.stringify(event)).join('\n'));
if (faults.length > 0) process.exit(1);
await world.close();
