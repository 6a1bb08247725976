import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { oneMachine, twoMachines, useWorld } from '../support/team.ts';
import { PACKAGE_ROOT } from '../support/world.ts';
import { startUi } from './browser.ts';

type Ui = Awaited<ReturnType<typeof startUi>>;

async function ask({ origin, token }: Ui, name: string, body = '', headers = {}) {
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}`, ...headers } };
  const [response] = (await once(request(`${origin}/api/${name}`, options).end(body), 'response')) as [IncomingMessage];
  return { status: response.statusCode, text: await text(response) };
}

test('mail is given only for the token, to its own Host and Origin', async () => {
  const { laptop } = await oneMachine();
  await laptop.send('alice', 'bob', 'For our eyes');
  const ui = await startUi(laptop);
  expect(ui.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  const tip = laptop.tip();
  const refused = [
    [{ authorization: '' }, 401],
    [{ authorization: `Bearer ${ui.token}x` }, 401],
    [{ host: `rebound.invalid:${ui.port}` }, 403],
    [{ host: '127.0.0.1:1' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
  ] as const;
  for (const [headers, status] of refused) {
    for (const name of ['threads', 'send', 'revision', 'seats'])
      expect(await ask(ui, name, 'to=bob&body=Forged', headers)).toEqual({
        status,
        text: expect.stringContaining('link'),
      });
  }
  expect(laptop.tip()).toBe(tip);
  const byName = { host: `localhost:${ui.port}`, origin: `http://localhost:${ui.port}` };
  expect((await ask(ui, 'threads', '', byName)).text).toContain('For our eyes');

  const shell = await fetch(ui.origin);
  expect(shell.headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'sha256-[^ ]+';.*frame-ancestors 'none'$/,
  );
  expect(await shell.text()).not.toMatch(new RegExp(`For our eyes|${ui.token}`));
});

test("bad requests are refused in words, and an agent's mail cannot be acked or answered", async () => {
  const { laptop, desk } = await twoMachines();
  const forAgent = await desk.send('bob', 'alice', 'For Alice');
  const file = desk.write('notes.txt', 'Taken back');
  const gone = await desk.send('bob', 'laptop/admin', 'Taken back', `--reply required --attach ${file}`);
  await desk.json(`retract ${gone.id} --as bob`);
  await laptop.json('sync');
  const ui = await startUi(laptop);
  const refusals = [
    ['ack', `id=${forAgent.id}`, 'not sent to laptop/admin'],
    ['reply', `id=${forAgent.id}&owner=alice&body=Hi`, 'alice is an agent'],
    ['message', `id=${gone.id}`, 'retracted'],
    ['attachment', `id=${gone.id}&position=0`, 'retracted'],
    ['thread', 'thread=x&start=-1', 'a whole number'],
    ['threads', 'seat=nobody', 'No active seat'],
    ['send', `to=bob&body=${'x'.repeat(5_000_000)}`, 'over the limit'],
    ['send', 'body=Hi&all=true&to=', 'Say who it is for. Give an address."'],
    ['retire', 'seat=alice', 'no such request'],
    ['constructor', '', 'no such request'],
  ] as const;
  for (const [name, body, words] of refusals)
    expect(await ask(ui, name, body)).toEqual({ status: 400, text: expect.stringContaining(words) });
  for (const name of ['threads', 'search', 'thread', 'needs', 'events'])
    expect(await ask(ui, name, `words=taken&thread=${gone.id}`)).toEqual({
      status: 200,
      text: expect.not.stringContaining('Taken'),
    });
  expect((await ask(ui, 'search', 'words=alice&role=nobody')).text).toBe('{"rows":[],"more":false}');
});

test('Ctrl-C ends it while a page waits, and a port that is taken is refused', async () => {
  const { laptop } = await oneMachine();
  const ui = await startUi(laptop);
  const waiting = ask(ui, 'revision', `after=${JSON.parse((await ask(ui, 'revision')).text)}`).catch(() => 'cut off');
  expect(await laptop.refusal(`ui --port ${ui.port}`)).toMatchObject({
    code: 'usage',
    message: expect.stringContaining('in use'),
  });
  ui.child.kill('SIGINT');
  expect(await ui.done).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Open that link.*\n$/) });
  expect(await waiting).toBe('cut off');
});

test('each of two runs side by side gets its own port again', async () => {
  const { laptop } = await oneMachine();
  for (const earlier of [await startUi(laptop), await startUi(laptop)]) {
    earlier.child.kill('SIGINT');
    await earlier.done;
    expect((await startUi(laptop)).port).toBe(earlier.port);
  }
});

test('misuse is refused before anything is served or written', async () => {
  const clone = useWorld().clone('laptop');
  expect((await clone.refusal('ui')).code).toBe('not_initialised');
  await clone.json('init');
  for (const flags of [
    '--port 70000',
    '--since 2d',
    '--export a.html --port 1',
    '--export no/such/a.html',
    '--export a.html --since soon',
  ])
    expect((await clone.refusal(`ui ${flags}`)).code).toBe('usage');
  expect(clone.git('status --short')).toBe('');
});

test("an export holds what history's filters select, and nothing else of the mailbox or the machine", async () => {
  const { world, laptop, desk } = await twoMachines();
  await laptop.json('register carol --role bystander');
  await laptop.send('carol', 'alice', 'On another matter');
  laptop.git('switch --create orders');
  const question = await laptop.send('alice', 'bob', 'About orders', '--reply required');
  const slip = await laptop.send('alice', 'bob', 'Taken back', ['--attach', laptop.write('a.txt', 'Taken back too')]);
  await laptop.json(`retract ${slip.id} --as alice`);
  await desk.json(['reply', question.id, '--as', 'bob', '--resolution', 'refused', '--body', 'From another branch']);

  expect(await laptop.json('ui --export review.html --code-branch orders')).toEqual({
    file: 'review.html',
    messages: 1,
  });
  const html = readFileSync(join(laptop.dir, 'review.html'), 'utf8');
  expect(html).toContain('About orders');
  expect(html).toContain("connect-src 'none'");
  for (const absent of [
    'On another matter',
    'carol',
    'bystander',
    'Taken back',
    btoa('Taken back too'),
    'another branch',
    world.root,
    PACKAGE_ROOT,
  ])
    expect(html).not.toContain(absent);
  expect((await laptop.json('ui --export review.html --with bob --since 1h')).messages).toBe(2);
});

test('an export that would be empty is refused, and a good one has its licences', async () => {
  const { laptop } = await oneMachine();
  await laptop.send('alice', 'bob', 'Worth keeping');
  await laptop.json('ui --export review.html --code-branch main');
  for (const filter of ['--code-branch mian', '--thread nosuch', '--role nobody', '--track none'])
    expect((await laptop.refusal(`ui --export review.html ${filter}`)).code).toBe('not_found');
  const html = readFileSync(join(laptop.dir, 'review.html'), 'utf8');
  expect(html).toContain('Worth keeping');
  for (const name of ['preact', 'markdown-it', 'highlight.js'])
    expect(html).toContain(readFileSync(join(PACKAGE_ROOT, 'node_modules', name, 'LICENSE'), 'utf8').trim());
});

test('a problem of the clone is told without its flags', async () => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', 'Soon lost');
  world.inRemote('update-ref refs/heads/mail mail~1');
  await laptop.run('sync');
  const [problem] = JSON.parse((await ask(await startUi(laptop), 'overview')).text).problems;
  expect(problem).toMatch(/has lost 1 record.*`mailbox status`/);
  expect(problem).not.toContain('--');
});

test('no other command carries the page', () => {
  for (const name of ['cli', 'library'])
    expect(readFileSync(join(PACKAGE_ROOT, `dist/lib/${name}.cjs`), 'utf8')).not.toMatch(/hljs/);
});
