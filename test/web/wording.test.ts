import { expect, test } from 'vitest';
import { forThePage } from '../../src/surfaces/web/wording.ts';

test.each([
  [
    'held: only its plugin can wake it: see `mailbox init --agent pi`',
    'held: only its plugin can wake it: see `mailbox init`',
  ],
  ['It failed. Run `mailbox sync --heal`. Or wait.', 'It failed. Or wait.'],
])('the page shows no flag of %j', (text, shown) => {
  expect(forThePage(text)).toBe(shown);
});
