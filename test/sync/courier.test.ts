import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import { Clone, isRunning, PACKAGE_ROOT, until } from '../support/world.ts';
import { hostedLaptop } from './hosted.ts';
import { COURIER_ON, DAY, setClock } from './tools.ts';

const TIMEOUT_MS = 60_000;
const status = (clone: Clone) => clone.json('status --offline');
const logOf = (clone: Clone) => readFileSync(join(clone.store, 'courier.log'), 'utf8');
const hasLogged = (clone: Clone, text: string) =>
  until(() => existsSync(join(clone.store, 'courier.log')) && logOf(clone).includes(text), TIMEOUT_MS);
const hasEnded = (pid: number) => until(() => !isRunning(pid), TIMEOUT_MS);

/** Binds Alice to a shell that has a terminal, as a person's has. Returns what ends that shell. */
async function takeSeat(clone: Clone) {
  const shell = spawn('script', ['-qc', 'sh -i', '/dev/null'], { cwd: clone.dir, env: clone.env });
  clone.world.onClose(() => shell.kill('SIGKILL'));
  shell.stdout.resume();
  shell.stdin.write('mailbox register alice\n');
  await hasLogged(clone, 'Started');
  return () => shell.stdin.end('exit\n');
}

/** A laptop whose courier is trying to push a message to a remote that is down. */
async function withQueuedMail() {
  const team = await hostedLaptop();
  const { server, laptop } = team;
  Object.assign(laptop.env, COURIER_ON);
  expect((await status(laptop)).courier).toEqual({ state: 'idle', pid: null });
  server.set({ mood: 'down' });
  // This returns only once the command's pipes have closed.
  await laptop.send('alice', 'bob', 'Queued');
  await hasLogged(laptop, 'cannot be reached');
  const { courier } = await status(laptop);
  expect(courier.state).toBe('running');
  return { ...team, pid: courier.pid as number };
}

test('it starts for queued mail, is replaced if it is killed, pushes when it can, and stops', async () => {
  const { server, laptop, desk, pid } = await withQueuedMail();
  process.kill(pid, 'SIGKILL');
  await hasEnded(pid);
  const pids = (await Promise.all([1, 2, 3].map(() => status(laptop)))).map(({ courier }) => courier.pid);
  expect(new Set(pids).size).toBe(1);
  server.set({ mood: 'fine' });
  await hasEnded(pids[0]);
  expect(await desk.subjects('inbox --as bob')).toEqual(['Queued']);
  expect(laptop.git('log --oneline mail')).toContain('Queued');
  expect(await status(laptop)).toMatchObject({ unpushed: 0, courier: { state: 'idle' } });
});

test('it gives way to a newer release, and to whichever replaces its own files', async () => {
  const { world, laptop, pid } = await withQueuedMail();
  const installation = world.folder('installation');
  cpSync(join(PACKAGE_ROOT, 'dist'), join(installation.dir, 'dist'), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(installation.dir, 'node_modules'));
  const other = Object.assign(new Clone(world, laptop.dir, laptop.env), {
    command: join(installation.dir, 'dist/mailbox.cjs'),
  });
  let last = pid;
  for (const version of ['90.1.0', '90.0.0']) {
    installation.write('package.json', JSON.stringify({ version }));
    await status(other);
    await hasEnded(last);
    last = await until(async () => (await status(other)).courier.pid);
    for (const clone of [laptop, other, laptop]) expect((await status(clone)).courier.pid).toBe(last);
  }
});

test.each(['deleted', 'moved'])('it ends when its clone is %s, even while the remote hangs', async (fate) => {
  const { world, server, laptop, pid } = await withQueuedMail();
  server.set({ mood: 'hung' });
  const { requests } = server.counts();
  await until(() => server.counts().requests > requests, TIMEOUT_MS);
  if (fate === 'moved') renameSync(laptop.dir, join(world.root, 'elsewhere'));
  else rmSync(laptop.dir, { recursive: true });
  await hasEnded(pid);
  expect(existsSync(laptop.dir)).toBe(false);
});

test('it stays the only one when the index and local state are deleted under it, and uninstall stops it', async () => {
  const { laptop, pid } = await withQueuedMail();
  for (const file of ['state.db', 'index-2.db']) rmSync(join(laptop.store, file));
  const off = { env: { MAILBOX_COURIER: 'off' } };
  await until(async () => (await laptop.json('status --offline', off)).courier.pid === pid);
  expect((await laptop.json('uninstall')).changes).toContain('Stopped the courier.');
  expect(isRunning(pid)).toBe(false);
});

test('it pushes an ack that nothing else carries, and keeps its log short', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'Hello');
  writeFileSync(join(desk.store, 'courier.log'), 'x'.repeat(200_000));
  await desk.json(`ack ${id} --as bob`, { env: COURIER_ON });
  await until(() => world.inRemote('log --oneline mail').includes('bob acked'), TIMEOUT_MS);
  await hasLogged(desk, 'Stopped');
  expect(statSync(join(desk.store, 'courier.log')).size).toBeLessThan(1000);
});

test.skipIf(process.platform !== 'linux')(
  'it fetches while a seat is live, and a clock put back does not keep it',
  async () => {
    const { laptop, desk } = await twoMachines();
    Object.assign(laptop.env, COURIER_ON);
    setClock(laptop, DAY);
    // Mail that has just moved keeps the polling quick.
    await laptop.send('alice', 'bob', 'Hello');
    const leave = await takeSeat(laptop);
    const { pid } = (await status(laptop)).courier;
    await desk.send('bob', 'alice', 'Unasked');
    await until(async () => (await laptop.subjects('inbox --as alice --offline')).includes('Unasked'), TIMEOUT_MS);
    setClock(laptop, 0);
    leave();
    await hasEnded(pid);
  },
);

test.skipIf(process.platform !== 'linux')('neither it nor a send asks for a password at a terminal', async () => {
  const { server, laptop } = await hostedLaptop();
  laptop.git(['remote', 'set-url', 'origin', server.urlOf('remote.git', '')]);
  const line = 'mailbox send --as alice --to bob --body Hello';
  const shell = spawn('script', ['-eqc', line, '/dev/null'], {
    cwd: laptop.dir,
    env: { ...laptop.env, ...COURIER_ON },
  });
  laptop.world.onClose(() => shell.kill('SIGKILL'));
  expect((await once(shell, 'exit'))[0]).toBe(3);
  await hasLogged(laptop, 'terminal prompts disabled');
});

test('an await on another clone gets its answer with no courier and no sync', async () => {
  const { laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'Ready?');
  const waiting = laptop.json(`await ${id} --as alice`);
  await desk.json(`reply ${id} --as bob --body Yes`);
  expect((await waiting).answers).toMatchObject([{ body: 'Yes' }]);
});
