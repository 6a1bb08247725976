// Each command is killed before and after every git that changes anything, one point at a time.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Mailbox } from '../../src/surfaces/library.ts';
import { twoMachines, useWorld } from '../support/team.ts';
import type { Clone } from '../support/world.ts';
import { inMailRepository, openLibrary, placesHolding } from './tools.ts';

const GONE = 'zebrafinch';
const REAL_GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();

/** A git that kills its parent once so many points have passed. */
function killingPath(clone: Clone, points: number) {
  const folder = join(clone.world.root, 'killer');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'left'), `${points}\n`);
  const script = `#!/bin/sh
case " $* " in *" core.hooksPath="*) exec ${REAL_GIT} "$@" ;; esac
case " $* " in *" fast-import "*|*" update-ref "*|*" fetch "*|*" push "*|*" repack "*) ;; *) exec ${REAL_GIT} "$@" ;; esac
point() { read left <${folder}/left; echo $((left - 1)) >${folder}/left; [ $left != 0 ] || { kill -9 $PPID; exit 1; }; }
point; ${REAL_GIT} "$@"; code=$?; point; exit $code
`;
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 });
  return `${folder}:${clone.env.PATH}`;
}

async function killEverywhere(clone: Clone, words: string, recover: () => Promise<void>) {
  const folders = [clone.dir, clone.world.remote];
  for (const folder of folders) cpSync(folder, `${folder}.saved`, { recursive: true });
  for (let point = 0; ; point++) {
    const { code, stderr } = await clone.run(words, { env: { PATH: killingPath(clone, point) } });
    if (code !== null) return expect({ code, wasKilled: point > 1 }, stderr).toEqual({ code: 0, wasKilled: true });
    await recover().catch((error) => Promise.reject(new Error(`After a kill at point ${point}`, { cause: error })));
    inMailRepository(clone, 'fsck --strict');
    for (const folder of folders) {
      rmSync(folder, { recursive: true });
      cpSync(`${folder}.saved`, folder, { recursive: true });
    }
  }
}

/** After the work, the clone is in step, and both it and the remote have these messages, once each. */
async function expectMail(clone: Clone, subjects: string[], work: (mailbox: Mailbox) => Promise<unknown>) {
  const mailbox = await openLibrary(clone, 'alice');
  await work(mailbox);
  expect(await mailbox.sync()).toMatchObject({ sync: 'pushed', lost: 0 });
  const { messages } = await mailbox.history({ all: true, offline: true });
  await mailbox.close();
  expect(messages.map(({ subject }) => subject).sort()).toEqual(subjects);
  const pushed = clone.world.inRemote('log --format=%s mail').match(/(?<=→ \w+: )\w+/g);
  expect(pushed?.sort()).toEqual(subjects);
}

test('a send that has to rebase', async () => {
  const { world, laptop, desk } = await twoMachines();
  await world.offline(() => laptop.send('alice', 'bob', 'Accepted'));
  await desk.send('bob', 'alice', 'Theirs');
  await killEverywhere(laptop, 'send --as alice --to bob --key once --body Repeated', () =>
    expectMail(laptop, ['Accepted', 'Repeated', 'Theirs'], (mailbox) =>
      mailbox.send({ to: 'bob', key: 'once', body: 'Repeated' }),
    ),
  );
});

test('a retract that erases', async () => {
  const { world, laptop } = await twoMachines();
  const { id } = await laptop.send('alice', 'admin', GONE);
  await world.offline(() => laptop.send('alice', 'bob', 'Accepted'));
  await killEverywhere(laptop, `retract ${id} --as alice`, () =>
    expectMail(laptop, ['Accepted'], async (mailbox) => {
      await mailbox.retract(id).catch((error) => expect(error.code).toBe('not_found'));
    }),
  );
});

test.each(['heal', 'accept-remote'])('sync --%s', async (flag) => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', GONE);
  await world.offline(() => laptop.send('alice', 'bob', 'Accepted'));
  world.inRemote('update-ref refs/heads/mail mail~1');
  const heal = flag === 'heal';
  await killEverywhere(laptop, `sync --${flag}`, async () => {
    const subjects = heal ? ['Accepted', GONE] : ['Accepted'];
    await expectMail(laptop, subjects, (mailbox) => mailbox.sync({ heal, acceptRemote: !heal }));
    expect(placesHolding(laptop, GONE).length > 0).toBe(heal);
  });
});

test('the first init', async () => {
  const laptop = useWorld().clone('laptop');
  await killEverywhere(laptop, 'init --machine laptop', async () => {
    expect(await laptop.json('init')).toMatchObject({ machine: 'laptop', sync: 'pushed' });
    expect(laptop.world.inRemote('rev-list --count mail')).toBe('3');
  });
});
