import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imposed } from '../support/imposed.ts';
import { findProgram } from '../support/programs.ts';
import { oneMachine } from '../support/team.ts';
import { until, type World } from '../support/world.ts';
import { withProgram } from '../wake/office.ts';
import { AWKWARD_SUBJECT, findings, notifyBy, tell } from './tools.ts';

/** A session bus of the world's own, which starts no services. Returns the variables that lead to it. */
async function startBus(world: World) {
  const config = join(world.root, 'bus.conf');
  const address = `unix:path=${world.root}/bus`;
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  writeFileSync(
    config,
    `<busconfig><listen>${address}</listen><policy context="default">${policy}</policy></busconfig>`,
  );
  const bus = spawn('dbus-daemon', [`--config-file=${config}`, '--print-address'], { env: world.envFor('bus') });
  world.onClose(() => bus.kill());
  await once(bus.stdout, 'data');
  return { DBUS_SESSION_BUS_ADDRESS: address };
}

test.skipIf(!findProgram('notify-send') || !findProgram('dbus-daemon'))(
  'notify-send gets the words as text in any locale, once there is a desktop to take them',
  async () => {
    const { world, laptop } = await oneMachine();
    Object.assign(laptop.env, await startBus(world), { LANG: 'C' });
    await notifyBy(laptop, 'Desktop');
    await tell(laptop, 'admin', AWKWARD_SUBJECT);
    await laptop.json('sync');
    expect(await findings(laptop, 'notify')).toMatchObject([
      { ok: false, detail: expect.stringContaining('org.freedesktop.Notifications') },
    ]);

    const desktop = spawn('/usr/bin/python3', [join(import.meta.dirname, 'desktop.py')], { env: laptop.env });
    world.onClose(() => desktop.kill());
    let printed = '';
    desktop.stdout.on('data', (text) => {
      printed += text;
    });
    await until(() => printed);
    for (const _ of [1, 2]) await laptop.json('sync');
    const [, shown = '', ...rest] = printed.trim().split('\n');
    expect(rest).toEqual([]);
    expect(JSON.parse(shown)).toEqual({
      title: 'Mail for admin from laptop/admin',
      body: AWKWARD_SUBJECT.replace('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    });
    expect(await findings(laptop, 'notify')).toMatchObject([{ ok: true }]);
  },
);

test('on macOS the words are arguments to a fixed script, and a missing program is named', async () => {
  const { world, laptop } = await oneMachine();
  Object.assign(laptop.env, imposed('macos'));
  if (process.platform !== 'darwin')
    expect((await notifyBy(laptop, 'desktop')).changes.join()).toContain('osascript is not on PATH');
  Object.assign(laptop.env, withProgram(laptop, 'osascript', `printf '%s\\n' "$@" >> ${world.root}/arguments`));
  await notifyBy(laptop, 'desktop');
  await tell(laptop, 'admin', AWKWARD_SUBJECT);
  await laptop.json('sync');
  const words = readFileSync(join(world.root, 'arguments'), 'utf8').trim().split('\n');
  expect(words.slice(6)).toEqual(['Mail for admin from laptop/admin', AWKWARD_SUBJECT]);
  expect(words.slice(0, 6).join()).not.toContain('pwned');
});
