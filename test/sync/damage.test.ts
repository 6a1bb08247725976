import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import { DAY, inMailRepository, setClock } from './tools.ts';

const PAGE = 4096;
const DAMAGE = {
  deleted: (path: string) => rmSync(path),
  overwritten: (path: string) => writeFileSync(path, 'Not a database. '.repeat(500)),
  'cut short': (path: string) => writeFileSync(path, readFileSync(path).subarray(0, 3 * PAGE)),
  'scrambled past its first page': (path: string) => writeFileSync(path, readFileSync(path).fill(0xab, PAGE)),
};

test.each(['index-1.db', 'state.db'])('%s is rebuilt, however it is damaged, and no mail is lost', async (file) => {
  const { laptop, desk } = await twoMachines();
  for (const [how, damage] of Object.entries(DAMAGE)) {
    await laptop.send('alice', 'admin', `Queued, then ${how}`);
    damage(join(laptop.store, file));
    expect(await laptop.send('alice', 'bob', how), how).toMatchObject({ sync: 'pushed' });
  }
  expect(await desk.subjects('history --all')).toEqual(
    Object.keys(DAMAGE).flatMap((how) => [`Queued, then ${how}`, how]),
  );
  expect(await laptop.json('doctor')).toMatchObject({ ok: true });
});

test('locks that a killed git left on refs are cleared', async () => {
  const { laptop, desk } = await twoMachines();
  await desk.send('bob', 'alice', 'Theirs');
  for (const ref of ['HEAD', 'refs/heads/mail', 'refs/mailbox/base', 'refs/mailbox/incoming', 'refs/mailbox/scratch'])
    writeFileSync(join(laptop.store, 'mail.git', `${ref}.lock`), '');
  expect(await laptop.send('alice', 'bob', 'Ours', '--require-sync')).toMatchObject({ sync: 'pushed' });
  inMailRepository(laptop, 'fsck --strict');
});

test("when the mailbox's repository is deleted, commands say so, and init fetches the mail again", async () => {
  const { laptop, desk } = await twoMachines();
  await desk.send('bob', 'alice', 'Theirs');
  await laptop.json('sync');
  rmSync(join(laptop.store, 'mail.git'), { recursive: true });
  expect((await laptop.refusal('inbox --as alice')).message).toContain('mailbox init');
  await laptop.json('init');
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Theirs']);
});

test('a replay that was killed while it named its pack can be made again', async () => {
  const { world, laptop, desk } = await twoMachines();
  // Commits are then dated by their parent alone, so the same replay makes the same pack.
  setClock(desk, DAY);
  await desk.send('bob', 'alice', 'Theirs');
  await world.offline(() => laptop.send('alice', 'bob', 'Ours'));
  const { store } = laptop;
  cpSync(store, `${store}.saved`, { recursive: true });
  await laptop.json('status');
  const packs = readdirSync(join(store, 'mail.git/objects/pack')).filter((name) => name.endsWith('.pack'));
  rmSync(store, { recursive: true });
  cpSync(`${store}.saved`, store, { recursive: true });
  for (const name of packs) writeFileSync(join(store, 'mail.git/objects/pack', name.replace(/pack$/, 'keep')), '');
  expect(await laptop.json('sync')).toMatchObject({ sync: 'pushed', pushed: 1 });
});
