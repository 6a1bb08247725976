// What needs no ntfy. `npm run test:ntfy` has the rest.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from 'vitest';
import { findings } from '../notify/tools.ts';
import { oneMachine, twoMachines } from '../support/team.ts';
import type { World } from '../support/world.ts';

async function serve(world: World, answer: RequestListener) {
  const asked: string[] = [];
  const server = createServer(answer).on('request', ({ url = '' }) => asked.push(url));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onClose(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/s3cret`, asked };
}

test.each<[string, RequestListener]>([
  ['never answers', () => {}],
  ['is no ntfy', (_, response) => response.end('<html>\nnull\n[1]\n{"event": 7}')],
  ['redirects', (_, response) => response.writeHead(307, { Location: '/elsewhere' }).end()],
])('a signal that %s loses no mail, and doctor says so', async (_, answer) => {
  const { world, laptop, desk } = await twoMachines();
  const { url, asked } = await serve(world, answer);
  for (const clone of [laptop, desk]) await clone.json(`init --signal ${url}`);
  const waiting = desk.start('await --as bob --thread news --json');
  const sent = await laptop.run('send --as alice --to bob --thread news --body Hello --require-sync');
  expect(sent).toMatchObject({ code: 0, stderr: '' });
  expect(JSON.parse((await waiting.done).stdout)).toMatchObject({ body: 'Hello' });
  const [finding] = await findings(desk, 'signal', []);
  expect(finding).toMatchObject({ ok: false, detail: expect.stringContaining('only speed') });
  expect(finding?.detail).not.toContain('s3cret');
  expect(new Set(asked)).toEqual(new Set(['/s3cret', '/s3cret/json']));
});

test('.mailbox only suggests one, which is never contacted', async () => {
  const { world, laptop } = await twoMachines();
  const { url, asked } = await serve(world, (_, response) => response.end());
  laptop.write('.mailbox', `signal: ${url}\n`);
  const command = `mailbox init --signal ${url}`;
  expect((await laptop.json('init')).changes.join()).toContain(command);
  await laptop.send('alice', 'bob', 'Hello');
  expect(await findings(laptop, 'signal', [])).toMatchObject([{ ok: true, detail: expect.stringContaining(command) }]);
  expect(asked).toEqual([]);
  expect((await laptop.json(`init --signal ${url}`)).changes.join()).not.toContain('suggests');
  for (const hostile of [`${url}; touch x`, `${url}$(touch x)`, 'https://dana:pw@ntfy.sh/x']) {
    laptop.write('.mailbox', `signal: ${hostile}\n`);
    expect(await laptop.refusal('init')).toMatchObject({ code: 'bad_settings' });
  }
});

test('a bad URL is refused unquoted, and `uninstall` removes a good one', async () => {
  const { world, laptop } = await oneMachine();
  const { code, message } = await laptop.refusal('init --signal ntfy.sh/s3cret');
  expect([code, message.includes('s3cret')]).toEqual(['usage', false]);
  await laptop.json(`init --signal ${(await serve(world, (_, response) => response.end())).url}`);
  expect(laptop.git('config --list')).toContain('mailbox.signal');
  await laptop.json('uninstall');
  expect(laptop.git('config --list')).not.toContain('mailbox.signal');
});
