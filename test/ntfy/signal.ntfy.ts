import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findings, replaceCourier } from '../notify/tools.ts';
import { serveNtfy } from '../support/ntfy.ts';
import { CREDENTIALS, serveHttp } from '../support/remotes.ts';
import { startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { type Clone, filesUnder, until } from '../support/world.ts';
import { COURIER_ON } from '../sync/tools.ts';

const TOPIC = 's3cret-topic';
/** With a signal, the next poll comes later than this. */
const BEFORE_THE_NEXT_POLL_MS = 20_000;

const isListening = (clone: Clone) => existsSync(join(clone.store, 'signal-heard.hint'));
const verdict = async (clone: Clone) => (await findings(clone, 'signal', [])).at(0);

/** Alice on a laptop with no courier, and Bob's agent on a desk whose courier listens. */
async function team(options?: Parameters<typeof serveNtfy>[1]) {
  const world = useWorld();
  const [server, ntfy] = [await serveHttp(world), await serveNtfy(world, options)];
  const [laptop, desk] = ['laptop', 'desk'].map((name) => world.clone(name, { url: server.url })) as [Clone, Clone];
  const url = ntfy.urlOf(TOPIC, options?.isProtected ? CREDENTIALS : '');
  await laptop.json(`init --machine laptop --signal ${url}`);
  await laptop.json('register alice');
  await desk.json(`init --machine desk --signal ${url}`);
  Object.assign(desk.env, COURIER_ON);
  await (await startAgent(desk, 'claude')).json('register bob');
  await until(() => isListening(desk));
  await laptop.json('sync');
  const delivers = async (body: string, withinMs = BEFORE_THE_NEXT_POLL_MS) => {
    expect(await laptop.send('alice', 'bob', body)).toMatchObject({ sync: 'pushed' });
    await until(async () => (await desk.subjects('inbox --offline --as bob')).includes(body), withinMs);
  };
  const fetchesDuring = async (work: () => unknown) => {
    const before = server.counts().fetches;
    await work();
    return server.counts().fetches - before;
  };
  return { world, server, ntfy, laptop, desk, delivers, fetchesDuring };
}

test('a push makes the others fetch once, nobody polls meanwhile, and the ping says nothing of the mail', async () => {
  const { ntfy, laptop, desk, delivers, fetchesDuring } = await team({ isProtected: true });
  await delivers('First');
  const waiting = desk.start('await --as bob --thread never');
  await sleep(2000);
  expect(await fetchesDuring(() => sleep(4000))).toBe(0);
  expect(await fetchesDuring(() => delivers('Second'))).toBe(1);
  expect(await fetchesDuring(() => desk.send('bob', 'laptop/alice', 'Its own').then(() => sleep(1500)))).toBe(0);
  for (const ping of await ntfy.posted(TOPIC)) expect(ping.message + (ping.title ?? '')).toMatch(/^[0-9a-f]{16}$/);
  expect(await verdict(desk)).toEqual({ name: 'signal', ok: true, detail: expect.stringMatching(/^At [\d.:]+$/) });

  // Another process of the clone takes over the connection.
  await replaceCourier(desk);
  await delivers('Third');
  waiting.child.kill('SIGKILL');
  await delivers('Fourth');
  for (const path of [laptop, desk]
    .flatMap(({ store }) => filesUnder(store))
    .filter((each) => !each.includes('.git/mailbox/mail.git')))
    expect(readFileSync(path, 'latin1'), path).not.toContain('s3cret');
});

test('while the server is down or frozen mail comes by polling, and pings start again when it is back', async () => {
  const { ntfy, laptop, desk, delivers, fetchesDuring } = await team();
  await ntfy.stop();
  await delivers('While down');
  const down = await verdict(laptop);
  expect(down).toMatchObject({ ok: false, detail: expect.stringMatching(/not reached.*a ping failed.*only speed/) });
  expect(down?.detail).not.toContain(TOPIC);
  await ntfy.start();
  await until(() => isListening(desk), 60_000);
  await delivers('Back');
  expect(await fetchesDuring(() => sleep(4000))).toBe(0);
  expect((await verdict(laptop))?.detail).not.toContain('failed');

  ntfy.freeze(true);
  await delivers('While frozen', 60_000);
  expect(await verdict(laptop)).toMatchObject({ ok: false });
});

test('a flood makes few fetches, and mail still comes', async () => {
  const { ntfy, desk, delivers, fetchesDuring } = await team();
  let pings = 0;
  const flood = async () => {
    for (; isListening(desk); await sleep(5)) await fetch(ntfy.urlOf(TOPIC), { method: 'POST', body: `${pings++}` });
  };
  expect(await fetchesDuring(flood)).toBeLessThan(15);
  await delivers('After the flood');
  expect((await verdict(desk))?.detail).toContain('flooded');
});

test('a ping that the rate limit refuses fails no send, and the others go back to polling', async () => {
  const settings = { 'visitor-request-limit-burst': 15, 'visitor-request-limit-replenish': '1h' };
  const { ntfy, laptop, desk, delivers } = await team({ settings });
  await until(async () => (await fetch(ntfy.urlOf('other'), { method: 'POST' })).status === 429);
  await delivers('Unannounced', 60_000);
  expect((await verdict(laptop))?.detail).toMatch(/a ping failed: .* answered 429.*only speed/);
  await until(async () => (await verdict(desk))?.detail.includes('a push came with no ping'), 30_000);
  await delivers('By polling');
});

test('a teammate who does not use it is noticed, and turning it off ends the connection', async () => {
  const { laptop, desk, delivers } = await team();
  await laptop.json('init --signal off');
  await laptop.send('alice', 'bob', 'Unannounced');
  await desk.json('inbox --as bob');
  await until(() => existsSync(join(desk.store, 'signal-unannounced.hint')), 60_000);
  expect(await verdict(desk)).toMatchObject({ ok: true, detail: expect.stringContaining('a teammate does not use') });
  await delivers('By polling');
  await desk.json('init --signal off');
  await until(() => !isListening(desk));
});
