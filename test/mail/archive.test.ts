import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openMailbox } from '../../src/surfaces/library.ts';
import { changeByHand, keyOf, recordFile } from '../support/by-hand.ts';
import { twoMachines } from '../support/team.ts';
import { PACKAGE_ROOT } from '../support/world.ts';

const DAY_MS = 86_400_000;

test('old days leave the tree at the tip, and stay in every mailbox and in git log', async () => {
  const { world, laptop, desk } = await twoMachines();
  const atDay = (day: number) => {
    const clock = laptop.write(`day-${day}.cjs`, `const now = Date.now; Date.now = () => now() + ${day * DAY_MS};`);
    return { env: { NODE_OPTIONS: `--require ${clock}` } };
  };
  laptop.write('plan.txt', 'The plan');
  const oldest = await laptop.json('send --as alice --to bob --body Oldest --attach plan.txt', atDay(-20));
  const middle = await laptop.json('send --as alice --to bob --body Middle', atDay(-10));
  const mailbox = await openMailbox({ cwd: laptop.dir, env: laptop.env, as: 'alice' });
  await Promise.all(
    Array.from({ length: 2100 }, (_, n) => mailbox.send({ to: 'admin', body: `Today ${n}`, nudge: false })),
  );
  await mailbox.sync();
  const inTree = () => world.inRemote('ls-tree -r --name-only mail');
  expect(inTree()).toContain(oldest.id);

  // The same again, five days on, makes the tree too large.
  const script = `require('${PACKAGE_ROOT}/dist/lib/library.cjs').openMailbox({ as: 'alice' }).then((mailbox) =>
    Promise.all(Array.from({ length: 2100 }, (_, n) => mailbox.send({ to: 'admin', body: 'Later ' + n, nudge: false }))).then(() => mailbox.close()))`;
  execFileSync(process.execPath, ['-e', script], { cwd: laptop.dir, env: { ...laptop.env, ...atDay(5).env } });
  await mailbox.close();
  await laptop.json('sync', atDay(5));
  expect(inTree().match(/^messages\//gm)).toHaveLength(2100);
  expect(inTree()).not.toContain('attachments/');
  expect(world.inRemote(`log --format=%s mail --grep ${middle.id}`)).toBe('alice → bob: Middle');

  await laptop.json('send --as alice --to bob --body Newest', atDay(5));
  expect(world.inRemote('log --format=%s mail --author git-mailbox').split('\n')).toHaveLength(2);
  expect(await desk.subjects('inbox --as bob')).toEqual(['Oldest', 'Middle', 'Newest']);
  expect((await desk.json(`read ${oldest.id} --as bob --save got`)).saved).toEqual(['got/plan.txt']);
  expect((await desk.json('history --all --limit 1')).total).toBe(4203);
  expect((await desk.json('doctor')).checks).toContainEqual({
    name: 'branch',
    ok: true,
    detail: 'Every file is in order.',
  });
});

test('a mailbox whose hours are busy keeps only its latest hours in the tree', async () => {
  const { world, laptop, desk } = await twoMachines();
  const hours = Array.from({ length: 7 }, (_, ago) => new Date(Date.now() - (ago + 2) * 3_600_000).toISOString());
  const folders = hours.map((date) => `receipts/${date.slice(0, 13).replace(/[-T]/g, '/')}`);
  const receipts = hours.flatMap((date, at) =>
    Array.from({ length: 300 }, (_, n) =>
      recordFile(
        keyOf(laptop),
        { kind: 'receipt', from: 'laptop/alice', date, acked: [String(n).padStart(16, '0')] },
        `${folders[at]}/${n % 60}`,
      ),
    ),
  );
  changeByHand(world, Object.assign({}, ...receipts));
  await laptop.send('alice', 'bob', 'Newest');
  const tree = world.inRemote('ls-tree -r --name-only mail');
  expect(folders.map((folder) => tree.includes(folder))).toEqual([true, true, true, false, false, false, false]);
  expect(await desk.subjects('inbox --as bob')).toEqual(['Newest']);
  expect((await desk.json('doctor')).ok).toBe(true);
});
