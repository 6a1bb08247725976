// Clones and a remote that release 0.1.0 wrote. make-fixture.ts shows what is in them.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bury } from '../support/bury.ts';
import { mayMount, withMounts } from '../support/mounts.ts';
import { useWorld } from '../support/team.ts';
import type { Clone } from '../support/world.ts';
import { placesHolding, remoteHolds } from '../sync/tools.ts';

const BOBS_AGENT = { env: { CODEX_THREAD_ID: 'bobs-session' } };

function unpack() {
  const world = useWorld();
  rmSync(world.remote, { recursive: true });
  execFileSync('tar', ['-xzof', join(import.meta.dirname, 'first-release.tar.gz'), '-C', world.root]);
  return { world, laptop: world.folder('laptop'), solo: world.folder('solo') };
}

async function idOf(clone: Clone, as: string, word: string): Promise<string> {
  return (await clone.json(`search ${word} --as ${as} --offline`)).messages[0].id;
}

test('its mail opens whole, and its index is deleted', async () => {
  const { laptop } = unpack();
  expect(readdirSync(laptop.store)).toContain('index-1.db');
  expect((await laptop.json('inbox --as alice')).messages).toMatchObject([
    { subject: 'Answer', from: 'desk/carol', thread: 'schema', read: true },
    { subject: 'Plan', read: false },
    { subject: 'Typed', read: false },
  ]);
  expect(readdirSync(laptop.store).filter((name) => name.startsWith('index-1.'))).toEqual([]);
  expect(await laptop.subjects('list --as alice --track api')).toContain('For the track');
  expect(await laptop.subjects('inbox --as bob')).toEqual(['Owed', 'Seen offline']);
  expect(await laptop.subjects('tray --as bob')).toEqual(['Owed']);
  expect(await laptop.subjects('tray --sent --as alice')).toEqual([]);
  await laptop.json(`read ${await idOf(laptop, 'alice', 'plan')} --as alice --save saved`);
  expect([...readFileSync(join(laptop.dir, 'saved/plan.bin'))]).toEqual([0, 255, 13, 10]);

  await laptop.json('init');
  expect(await laptop.json('doctor')).toMatchObject({ ok: true });
});

test('a new clone joins it from the tip, and then has all of its mail', async () => {
  const { world } = unpack();
  const whole = await (await world.machine('early')).subjects('history --all');
  bury(world);
  const late = await world.machine('late');
  expect(await late.send('admin', 'laptop/alice', 'Hello')).toMatchObject({ sync: 'pushed' });
  expect(await late.json('history --all')).toMatchObject({ total: 1, partialHistory: true });
  await late.json('sync');
  expect(await late.subjects('history --all')).toEqual([...whole, 'Hello']);
});

test('its bindings and rings go on, and what was announced is not announced again', async () => {
  const { laptop } = unpack();
  expect(await laptop.json('whoami', BOBS_AGENT)).toMatchObject({ seat: 'laptop/bob' });
  const { rings } = await laptop.json('wake list');
  expect(rings).toMatchObject([{ state: 'unbound' }, { state: 'rung', route: 'hook' }]);
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 'bobs-session' });
  const { stdout } = await laptop.run('hook --harness codex', { input });
  expect(stdout).toMatch(/1 new message.*Seen offline/);
  expect(await laptop.json(`claim ${rings[1].token}`, BOBS_AGENT)).toMatchObject({ messages: [{ body: 'Owed' }] });
});

test('what it queued is pushed, and what it had seen is published', async () => {
  const { world, laptop } = unpack();
  const seen = await idOf(laptop, 'bob', 'offline');
  expect(await laptop.json('sync')).toMatchObject({ sync: 'pushed' });
  const fresh = await world.machine('fresh', 'frank');
  expect(await fresh.subjects('history --all --from laptop/alice --as frank')).toEqual(
    expect.arrayContaining(['Split the table?', 'Queued', 'Queued by mistake: zanzibar']),
  );
  expect(await fresh.json(`show ${seen} --as frank`)).toMatchObject({
    recipients: [{ seat: 'laptop/bob', seen: expect.stringMatching(/^2025-01-06/) }],
  });
  world.inRemote('fsck --strict');
});

test('mail that it queued can be erased from every file', async () => {
  const { world, laptop } = unpack();
  expect(placesHolding(laptop, 'zanzibar')).toEqual(
    expect.arrayContaining([join(laptop.store, 'index-1.db'), 'objects']),
  );
  const id = await idOf(laptop, 'alice', 'zanzibar');
  expect(await laptop.json(`retract ${id} --as alice`)).toMatchObject({ result: 'erased' });
  expect(placesHolding(laptop, 'zanzibar')).toEqual([]);
  await laptop.json('sync');
  expect(placesHolding(laptop, 'zanzibar', join(laptop.dir, '.git'), join(laptop.dir, '.git'))).toEqual([]);
  expect([remoteHolds(world, 'zanzibar'), remoteHolds(world, 'Queued')]).toEqual([false, true]);
});

test('its copy of local mail is removed, and what it copied is not called erased', async () => {
  const { solo } = unpack();
  expect(solo.git('for-each-ref refs/remotes')).toContain('refs/remotes/mail/HEAD');
  expect(await solo.subjects('history --as dana')).toEqual(['Local']);
  expect(solo.git('for-each-ref refs/remotes')).toBe('');
  const retract = (id: string) => solo.json(`retract ${id} --as dana`);
  expect(await retract(await idOf(solo, 'dana', 'local'))).toMatchObject({ result: 'hidden' });
  expect(await retract((await solo.send('dana', 'erin', 'New')).id)).toMatchObject({ result: 'erased' });
});

test.skipIf(!mayMount)('a read-only sandbox that meets its files still reads', async () => {
  const shell = await withMounts(unpack().laptop, 'mount --bind -o ro .git .git');
  for (const [words, text] of [
    ['inbox', 'Seen offline'],
    ['tray', 'Owed'],
    ['search zanzibar --as alice', 'Queued by mistake'],
    ['status', 'laptop/bob'],
    ['board', 'Owed'],
    ['wake list', 'unbound'],
  ]) {
    const result = shell(`CODEX_THREAD_ID=bobs-session mailbox ${words}`);
    expect(result, words).toMatchObject({ status: 0, stdout: expect.stringContaining(text) });
  }
});
