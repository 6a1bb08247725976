// The real release 0.1.0, running beside this one. build-first-release makes it.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { Clone, isRunning, until } from '../support/world.ts';
import { COURIER_ON, openLibrary } from '../sync/tools.ts';

const FIRST_RELEASE = process.env.MAILBOX_TEST_FIRST_RELEASE;

const onFirstRelease = ({ world, dir, env }: Clone) =>
  Object.assign(new Clone(world, dir, env), { command: FIRST_RELEASE });

/** Alice on `laptop` has this release, and Bob on `desk` has 0.1.0. */
async function mixedTeam() {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'alice', 'carol --role worker');
  const desk = onFirstRelease(world.clone('desk'));
  await desk.json('init --machine desk');
  await desk.json('register bob --role worker');
  await laptop.json('sync');
  return { world, laptop, desk };
}

async function courierOf(clone: Clone): Promise<number | null> {
  return (await clone.json('status --offline --as bob')).courier.pid;
}

describe.skipIf(!FIRST_RELEASE)('beside release 0.1.0', () => {
  test('a teammate goes on sending and reading', async () => {
    const { laptop, desk } = await mixedTeam();
    const { id } = await laptop.send('alice', 'bob', 'Question', [
      '--reply',
      'required',
      '--attach',
      laptop.write('a.txt', 'A'),
    ]);
    await laptop.json(`retract ${(await laptop.send('alice', 'bob', 'Mistake')).id} --as alice`);
    expect(await desk.subjects('inbox --as bob')).toEqual(['Question']);
    await desk.json(`read ${id} --as bob --save saved`);
    expect(readFileSync(join(desk.dir, 'saved/a.txt'), 'utf8')).toBe('A');
    await desk.json(`reply ${id} --as bob --body Answer`);
    expect(await laptop.json(`await ${id} --as alice`)).toMatchObject({ answers: [{ body: 'Answer' }] });
  });

  test('states, people and a tidied roster do a teammate no harm', async () => {
    const { world, laptop, desk } = await mixedTeam();
    await (await startAgent(laptop, 'claude')).json('register dave');
    await laptop.json('register ben --standing --same-as desk/admin');
    const mailbox = await openLibrary(laptop);
    for (let n = 0; n < 110; n++) await mailbox.register('busy', { doing: `Step ${n}`, service: true });
    await mailbox.close();
    expect(world.inRemote('log --format=%s mail')).toContain('the old roster');
    await desk.send('bob', 'busy,dave,ben', 'Hello');
    expect(await desk.json('doctor')).toMatchObject({ ok: true });
    expect(await laptop.subjects('inbox --as dave')).toEqual(['Hello']);
  });

  test('to a teammate, a task is mail that needs an answer, and its answer closes one that nobody holds', async () => {
    const { laptop, desk } = await mixedTeam();
    const post = async (body: string) => (await laptop.send('alice', 'role:worker', body, '--task')).id;
    const [open, held] = [await post('Open'), await post('Held')];
    await laptop.json(`take ${held} --as carol`);
    await laptop.json('reserve src/** --as carol');
    expect(await desk.subjects('tray --as bob')).toEqual(['Held', 'Open']);
    expect(await desk.json('doctor')).toMatchObject({ ok: true });

    for (const id of [open, held]) await desk.json(`reply ${id} --as bob --body Done`);
    expect(await laptop.json(`await ${open} --as alice`)).toMatchObject({ state: 'done', answers: [{ body: 'Done' }] });
    expect((await laptop.json('board')).tasks).toMatchObject([{ id: held, state: 'held', holder: 'laptop/carol' }]);
    expect(await laptop.subjects('tray --as carol')).toEqual(['Held']);
    expect(await desk.json('doctor')).toMatchObject({ ok: true });
  });

  test('its courier gives way, once, though its commands go on running in the same clone', async () => {
    const { world, laptop, desk } = await mixedTeam();
    Object.assign(desk.env, COURIER_ON);
    const upgraded = new Clone(world, desk.dir, desk.env);
    const log = () => readFileSync(join(desk.store, 'courier.log'), 'utf8');
    await world.offline(async () => {
      await desk.send('bob', 'alice', 'Queued');
      const old = await until(() => courierOf(desk));
      await until(() => readdirSync(desk.store).includes('courier.log') && log().includes('cannot be reached'));

      await Promise.all([1, 2, 3].map(() => upgraded.json('inbox --offline --as bob')));
      await until(() => !isRunning(old));
      const successor = await until(() => courierOf(upgraded));
      await until(() => !readdirSync(desk.store).includes('index-1.db'));
      for (const clone of [desk, upgraded, desk, upgraded]) expect(await courierOf(clone)).toBe(successor);
    });
    await until(async () => (await laptop.subjects('inbox --as alice')).length > 0, 60_000);
    expect(await laptop.subjects('inbox --as alice')).toEqual(['Queued']);
  });
});
