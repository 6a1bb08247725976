import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import { PACKAGE_ROOT } from '../support/world.ts';
import { placesHolding, remoteHolds } from './tools.ts';

const SECRET = 'zebrafinch';
const page = readFileSync(join(PACKAGE_ROOT, 'docs/purging.md'), 'utf8');
const [, rewrite, cleanServer, cleanClone] = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, script]) => script);

test("the manual's recipe takes a secret out of the remote and every clone, and nothing else", async () => {
  const { world, laptop, desk } = await twoMachines();
  await laptop.send('alice', 'bob', 'Before');
  const { id } = await laptop.send('alice', 'bob', `Use ${SECRET}`);
  const binary = laptop.write('dump.bin', `\0${SECRET}`);
  await laptop.send('alice', 'bob', 'Attached', ['--attach', binary]);
  await desk.json(`ack ${id} --as bob`);
  await desk.json(`reply ${id} --as bob --body Thanks`);
  await laptop.send('alice', 'bob', 'After');
  await laptop.json(`retract ${id} --as alice`);
  for (const clone of [laptop, desk]) {
    await clone.json('sync');
    clone.git('fetch origin');
  }
  await world.offline(() => desk.send('bob', 'alice', 'Unpushed'));

  const admin = world.folder('admin');
  const run = (script: string, cwd: string, env = admin.env) =>
    execFileSync('sh', ['-ec', script], { cwd, env: { ...env, REMOTE: world.remote, SECRET }, stdio: 'pipe' });
  run(rewrite, admin.dir);
  run(cleanServer, world.remote);
  for (const clone of [desk, laptop]) {
    const gitDir = join(clone.dir, '.git');
    expect(placesHolding(clone, SECRET, gitDir, gitDir)).toContain('objects');
    run(cleanClone, clone.dir, clone.env);
    expect([...placesHolding(clone, SECRET), ...placesHolding(clone, SECRET, gitDir, gitDir)]).toEqual([]);
    expect(await clone.subjects('history --all')).toEqual(['Before', 'Attached', 'After', 'Unpushed']);
    expect(clone.git('log --oneline mail')).toContain('Unpushed');
    expect(await clone.json('doctor')).toMatchObject({ ok: true });
  }
  expect(remoteHolds(world, SECRET)).toBe(false);
});
