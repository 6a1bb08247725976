import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { bury } from '../support/bury.ts';
import { oneMachine, twoMachines } from '../support/team.ts';
import { filesUnder, isRunning, PACKAGE_ROOT, until } from '../support/world.ts';
import { COURIER_ON, DAY, isPartial, setClock } from '../sync/tools.ts';
import { office, test as withTmux } from '../wake/office.ts';
import { AWKWARD_SUBJECT, courierOf, findings, notifyBy, recorder, replaceCourier, tell } from './tools.ts';

test("an owner's new mail runs the command once, with no agent, as one line of JSON that lacks the body", async () => {
  const { laptop, desk } = await twoMachines();
  const told = recorder(desk);
  await tell(laptop, 'desk/admin', 'Old');
  await desk.json('register dana --standing');
  Object.assign(desk.env, COURIER_ON);
  await notifyBy(desk, `!${told.append}`);
  await tell(laptop, 'bob', 'For an agent');
  await tell(laptop, 'laptop/admin', 'For another machine');
  const { id } = await tell(laptop, 'desk/admin', AWKWARD_SUBJECT, ['--summary', 'The body, in short']);
  await tell(laptop, 'desk/admin', 'For both', ['--to', 'dana']);
  await until(() => told.events().length >= 2, 30_000);
  await replaceCourier(desk);
  await tell(desk, 'dana', 'Last');
  await until(() => told.subjects().includes('Last'));
  expect(told.subjects()).toEqual([AWKWARD_SUBJECT, 'For both', 'Last']);
  expect(told.events()[0]).toMatchObject({ type: 'owner-mail', id, seat: 'desk/admin', from: 'laptop/admin' });
  expect(JSON.stringify(told.events())).not.toContain('The body');
  expect(existsSync(join(desk.dir, 'pwned'))).toBe(false);
  expect(await findings(desk, 'notify')).toMatchObject([{ ok: true }]);
});

test('nothing is told twice, or missed, after a lost index, lost state, a second clone or a wrong clock', async () => {
  const { world, laptop, desk } = await twoMachines();
  const told = recorder(desk);
  await tell(laptop, 'desk/admin', 'Old');
  desk.git(['config', 'mailbox.notify', `!${told.append}`]);
  await tell(laptop, 'desk/admin', 'One');
  await desk.json('sync');
  for (const lost of ['index-2.db', 'state.db']) {
    await tell(laptop, 'desk/admin', lost);
    rmSync(join(desk.store, lost));
    await desk.json('sync');
  }
  const again = world.clone('again', { machine: 'desk' });
  await notifyBy(again, `!${told.append}`);
  await again.json('sync');
  await tell(laptop, 'desk/admin', 'Raced');
  await Promise.all([desk, desk, again, again].map((clone) => clone.json('sync')));
  setClock(laptop, -7 * DAY);
  await tell(laptop, 'desk/admin', 'Written last week');
  await desk.json('sync');
  expect(told.subjects()).toEqual(['One', 'index-2.db', 'state.db', 'Raced', 'Written last week']);
});

test('a clone that turns it on before its first fetch is told of no old mail', async () => {
  const { world, laptop } = await twoMachines();
  const again = world.clone('again', { machine: 'desk' });
  const told = recorder(again);
  await tell(laptop, 'desk/admin', 'Old');
  await world.offline(async () => {
    await notifyBy(again, `!${told.append}`);
    await again.run('sync');
  });
  await tell(laptop, 'desk/admin', 'New');
  await again.json('sync');
  expect(told.subjects()).toEqual(['New']);
});

test('a clone that joins from the tip is told of no old mail when the rest of the history comes', async () => {
  const { world, laptop } = await twoMachines();
  await tell(laptop, 'desk/admin', 'Old');
  bury(world);
  const again = world.clone('again', { machine: 'desk', url: `file://${world.remote}` });
  const told = recorder(again);
  await notifyBy(again, `!${told.append}`);
  expect(await isPartial(again)).toBe(true);
  await tell(laptop, 'desk/admin', 'New');
  await again.json('sync');
  expect(await again.subjects('inbox --as admin')).toEqual(['Old', 'New']);
  expect(told.subjects()).toEqual(['New']);
});

test('a slow command holds up no mail and no other channel, and is not run again when its courier is killed', async () => {
  const { world, laptop, desk } = await twoMachines();
  const [slow, quick] = [recorder(desk, 'slow'), recorder(desk, 'quick')];
  const [started, go] = [join(world.root, 'started'), join(world.root, 'go')];
  Object.assign(desk.env, COURIER_ON);
  const wait = `touch ${started}; while [ -e ${started} ] && [ ! -e ${go} ]; do sleep 0.1; done`;
  await notifyBy(desk, `!${wait}; echo noise >&2; ${slow.append}`, `!${quick.append}`);
  await tell(desk, 'admin', 'One');
  await until(() => existsSync(started));
  await tell(laptop, 'desk/admin', 'Two');
  await until(() => quick.events().length === 2, 30_000);
  await replaceCourier(desk);
  await tell(desk, 'admin', 'Three');
  await until(() => quick.events().length === 3);
  writeFileSync(go, '');
  await until(() => slow.subjects().includes('Three'));
  for (const told of [slow, quick]) expect(told.subjects()).toEqual(['One', 'Two', 'Three']);
});

test('a failure is shown by doctor without its secrets, holds up no later mail, and is tried again', async () => {
  const { world, laptop } = await oneMachine();
  const told = recorder(laptop);
  const mended = join(world.root, 'mended');
  Object.assign(laptop.env, COURIER_ON);
  const refuse = `{ echo "No luck at https://example.com/hooks/s3cret" >&2; exit 7; }`;
  await notifyBy(
    laptop,
    `!read -r l; case $l in *Awkward*) [ -e ${mended} ] || ${refuse};; esac; echo "$l" | ${told.append}`,
  );
  await tell(laptop, 'admin', 'Awkward');
  await tell(laptop, 'admin', 'Plain');
  await until(() => told.subjects().includes('Plain'));
  const failed = await until(async () => (await findings(laptop, 'notify')).find(({ ok }) => !ok));
  expect(failed.detail).toMatch(/it exited 7: No luck at https:\/\/example.com$/);
  for (const path of filesUnder(laptop.store)) expect(readFileSync(path, 'latin1'), path).not.toContain('s3cret');
  writeFileSync(mended, '');
  await until(async () => (await findings(laptop, 'notify'))[0]?.ok, 60_000);
  expect(told.subjects()).toEqual(['Plain', 'Awkward']);
});

withTmux('a blocked agent is told once for each dialog, and so is a ring that needs attention', async () => {
  const { laptop, bob } = await office();
  const told = recorder(laptop);
  const types = () => told.events().map(({ type }) => type);
  Object.assign(laptop.env, COURIER_ON);
  await notifyBy(laptop, `!${told.append}`);
  await bob.set({ screen: 'dialog' });
  await until(() => types().length === 1, 30_000);
  await replaceCourier(laptop);
  await bob.set({ screen: 'idle', swallowsEnter: true });
  // The courier looks at panes every 4 s, and would take two dialogs within that for one. `board` looks at once.
  expect((await laptop.json('board')).seats).toContainEqual(
    expect.objectContaining({ seat: 'laptop/bob', state: 'running' }),
  );
  await laptop.send('alice', 'bob', 'Hello');
  await until(() => types().includes('attention'), 30_000);
  await bob.set({ screen: 'dialog' });
  await until(() => types().length === 3, 30_000);
  expect(types()).toEqual(['blocked', 'attention', 'blocked']);
  expect(told.events()[0]).toMatchObject({ seat: 'laptop/bob', title: 'Blocked: laptop/bob' });
});

test("only the clone's own config chooses a channel", async () => {
  const { laptop } = await oneMachine();
  const told = recorder(laptop);
  laptop.commit({ 'team.gitconfig': `[mailbox]\nnotify = !${told.append}\n` });
  laptop.git('config include.path ../team.gitconfig');
  laptop.git(['config', 'other.notify', `!${told.append}`]);
  await tell(laptop, 'admin', 'One');
  await laptop.json('sync');
  laptop.write('.mailbox', `notify: "!${told.append}"\n`);
  expect(await laptop.refusal('init')).toMatchObject({ code: 'bad_settings' });
  await laptop.run('sync');
  expect(told.events()).toEqual([]);
});

test('a bad choice is refused unquoted, and changes nothing', async () => {
  const { laptop } = await oneMachine();
  await notifyBy(laptop, '!true');
  for (const ways of [
    ['ntfy.sh/s3cret'],
    ['https://ntfy.sh/'],
    ['ftp://ntfy.sh/s3cret'],
    ['!'],
    [' '],
    ['off', 'desktop'],
  ]) {
    const { code, message } = await laptop.refusal(['init', ...ways.flatMap((way) => ['--notify', way])]);
    expect(code).toBe('usage');
    expect(message).not.toContain('s3cret');
  }
  await laptop.json('init');
  expect(laptop.git('config --get-all mailbox.notify')).toBe('!true');
  laptop.git('config mailbox.notify phone');
  expect(await findings(laptop, 'notify')).toMatchObject([{ ok: false }]);
});

test.each(['init --notify off', 'uninstall'])(
  '`%s` ends them and the courier, and they restart afresh',
  async (off) => {
    const { laptop } = await oneMachine();
    const told = recorder(laptop);
    Object.assign(laptop.env, COURIER_ON);
    await notifyBy(laptop, `!${told.append}`);
    const pid = await courierOf(laptop);
    expect((await laptop.json(off)).changes).toContain('Turned notifications off.');
    await until(() => !isRunning(pid));
    expect(laptop.git('config --list')).not.toContain('mailbox.notify');
    await tell(laptop, 'admin', 'While off');
    await notifyBy(laptop, `!${told.append}`);
    await tell(laptop, 'admin', 'On again');
    await until(() => told.events().length > 0);
    expect(told.subjects()).toEqual(['On again']);
  },
);

test("the docs' Slack recipe posts the words as plain text", async () => {
  const { world, laptop } = await oneMachine();
  const posts: unknown[] = [];
  const slack = createServer(async (request, response) => response.end(String(posts.push(await json(request)))));
  await new Promise<void>((resolve) => slack.listen(0, '127.0.0.1', resolve));
  world.onClose(() => slack.close());
  const [, script = ''] =
    /```js\n(.*?)```/s.exec(readFileSync(join(PACKAGE_ROOT, 'docs/notifications.md'), 'utf8')) ?? [];
  const webhook = `http://127.0.0.1:${(slack.address() as AddressInfo).port}/hook`;
  await notifyBy(laptop, `!node ${laptop.write('slack.mjs', script)} ${webhook}`);
  await tell(laptop, 'admin', '<!channel> & *all*');
  await laptop.json('sync');
  expect(posts).toEqual([{ text: 'Mail for admin from laptop/admin\n&lt;!channel&gt; &amp; *all*', mrkdwn: false }]);
});
