import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bury } from '../support/bury.ts';
import { World } from '../support/world.ts';
import { attempt, inMailRepository, isPartial } from '../sync/tools.ts';
import { serveGitea } from './server.ts';

const world = new World();
let gitea: Awaited<ReturnType<typeof serveGitea>>;
beforeAll(async () => {
  gitea = await serveGitea(world);
});
afterAll(() => world.close());

async function twoClonesOf(name: string, isPrivate: boolean) {
  await gitea.api('POST', 'user/repos', { name, private: isPrivate, auto_init: true });
  return ['laptop', 'desk'].map((machine) => world.clone(`${name}-${machine}`, { url: gitea.urlOf(name) }));
}

test('a private repository carries mail sent at once and mail typed on the forge, and is healed', async () => {
  const [laptop, desk] = await twoClonesOf('team', true);
  expect(await laptop.json('init --machine laptop')).toMatchObject({ sync: 'pushed' });
  await desk.json('init --machine desk');
  await Promise.all(
    [laptop, desk].map(async (clone) => {
      for (const body of ['One', 'Two', 'Three']) await clone.send('admin', 'desk/admin', body, '--require-sync');
    }),
  );
  const content = btoa('---\nto: desk/admin\nsubject: Typed\n---\nText\n');
  await gitea.api('POST', 'repos/dana/team/contents/messages/typed.md', { branch: 'mail', content });
  expect((await desk.subjects('inbox --as admin')).sort().join()).toBe('One,One,Three,Three,Two,Two,Typed');

  await gitea.api('DELETE', 'repos/dana/team/branches/mail');
  expect(await desk.json('sync --heal')).toMatchObject({ sync: 'pushed', lost: 0 });
  expect(await laptop.json('sync')).toMatchObject({ lost: 0 });
  expect((await laptop.json('history --all')).total).toBe(7);

  laptop.git(['remote', 'set-url', 'origin', gitea.urlOf('team', 'dana:wrong')]);
  expect(await attempt(laptop, 'sync')).toMatchObject({ code: 3, problem: { kind: 'credentials' } });
});

test('a large mailbox is joined from its tip, takes a push from there, and gives the rest in steps', async () => {
  const [laptop, desk] = await twoClonesOf('large', true);
  await laptop.json('init --machine laptop');
  await laptop.send('admin', 'admin', 'Old', '--require-sync');
  const mirror = world.clone('large-mirror', { url: gitea.urlOf('large'), flags: '--bare' });
  bury(world, 3000, mirror.dir);
  mirror.git('push origin mail');

  expect(await desk.json('init --machine desk')).toMatchObject({ sync: 'pushed' });
  expect(await desk.send('admin', 'laptop/admin', 'New')).toMatchObject({ sync: 'pushed' });
  await laptop.send('admin', 'desk/admin', 'Newer');
  expect(await desk.subjects('history --all')).toEqual(['New', 'Newer']);
  expect(await isPartial(desk)).toBe(true);

  await desk.json('sync');
  expect(await desk.subjects('history --all')).toEqual(['Old', 'New', 'Newer']);
  expect(
    readdirSync(`${desk.store}/mail.git/objects/pack`).filter((name) => /^history.*pack$/.test(name)),
  ).toHaveLength(2);
  inMailRepository(desk, 'fsck --strict');
});

test('a public repository is refused without --public, and takes a private one for its mail', async () => {
  const [laptop, desk] = await twoClonesOf('open', false);
  expect(await laptop.refusal('init')).toMatchObject({ code: 'public_remote' });
  await gitea.api('POST', 'user/repos', { name: 'open-mail', private: true });
  expect(await laptop.json(`init --remote ${gitea.urlOf('open-mail')}`)).toMatchObject({ sync: 'pushed' });
  expect(laptop.git('ls-remote origin mail')).toBe('');
  expect(await desk.json('init --public')).toMatchObject({ sync: 'pushed' });
});

test("a protected branch is refused in Gitea's words, and the mail goes once pushes are allowed", async () => {
  const [laptop] = await twoClonesOf('guarded', true);
  await laptop.json('init');
  await gitea.api('POST', 'repos/dana/guarded/branch_protections', { rule_name: 'mail', enable_push: false });
  const sent = await attempt(laptop, 'send --as admin --to admin --body Kept --require-sync');
  expect(sent).toMatchObject({ code: 3, sync: 'refused', problem: { kind: 'protected' } });
  expect(sent.stderr).toContain('protected branch');
  // The rule still forbids forced pushes, which shows that mail needs none.
  await gitea.api('PATCH', 'repos/dana/guarded/branch_protections/mail', { enable_push: true });
  expect(await laptop.json('sync')).toMatchObject({ sync: 'pushed', pushed: 1 });
});
