import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AWKWARD_SUBJECT, findings, notifyBy, recorder, replaceCourier, tell } from '../notify/tools.ts';
import { type Ntfy, serveNtfy } from '../support/ntfy.ts';
import { CREDENTIALS } from '../support/remotes.ts';
import { oneMachine, twoMachines } from '../support/team.ts';
import { filesUnder, until } from '../support/world.ts';
import { COURIER_ON } from '../sync/tools.ts';

const TOPIC = 's3cret-topic';
const texts = async (ntfy: Ntfy) => (await ntfy.posted(TOPIC)).map(({ message }) => message);
const hasGot = (ntfy: Ntfy, text: string) => until(async () => (await texts(ntfy)).includes(text), 90_000);

test('a topic gets the sender and the subject as they were written, and never the body', async () => {
  const { world, laptop, desk } = await twoMachines();
  const ntfy = await serveNtfy(world);
  Object.assign(desk.env, COURIER_ON);
  await notifyBy(desk, `${ntfy.urlOf(TOPIC)}/`);
  await tell(laptop, 'desk/admin', AWKWARD_SUBJECT, ['--salience', 'high']);
  await tell(laptop, 'desk/admin', '🎉'.repeat(1000), '--no-nudge');
  const byHand = world.mailCheckout();
  byHand.write(
    'messages/typed.md',
    '---\nto: desk/admin\nsubject: "Typed\\r\\nClick: https://example.com"\n---\nThe body\n',
  );
  byHand.git('add --all');
  byHand.git(['commit', '-m', 'Typed', '--author', 'Zoë =?UTF-8?B?aGk=?= <zoe@example.com>']);
  byHand.git('push');
  await hasGot(ntfy, 'Typed Click: https://example.com');
  const posted = await ntfy.posted(TOPIC);
  expect(posted).toMatchObject([
    { title: 'Mail for admin from laptop/admin', message: AWKWARD_SUBJECT, priority: 4 },
    { message: `${'🎉'.repeat(249)}…`, priority: 2 },
    { title: expect.stringContaining('Zoë =?UTF-8?B?aGk=?=') },
  ]);
  expect(JSON.stringify(posted)).not.toContain('The body');
});

test('a server that is down, or takes a post and never answers, gets each once', async () => {
  const { world, laptop } = await oneMachine();
  const ntfy = await serveNtfy(world);
  Object.assign(laptop.env, COURIER_ON);
  await notifyBy(laptop, ntfy.urlOf(TOPIC));
  await ntfy.stop();
  await tell(laptop, 'admin', 'While down');
  const failed = await until(async () => (await findings(laptop, 'notify')).find(({ ok }) => !ok));
  expect(failed.detail).toContain('was not reached (ECONNREFUSED)');
  await ntfy.start();
  await hasGot(ntfy, 'While down');

  ntfy.freeze(true);
  await tell(laptop, 'admin', 'While frozen');
  await until(() => filesUnder(laptop.env.HOME as string).some((path) => path.endsWith('.attempt')));
  await replaceCourier(laptop, async () => {
    ntfy.freeze(false);
    await texts(ntfy);
  });
  await tell(laptop, 'admin', 'Last');
  await hasGot(ntfy, 'Last');
  expect(await texts(ntfy)).toEqual(['While down', 'While frozen', 'Last']);
});

test('a protected topic takes a password or a token, and neither they nor its name are shown or kept', async () => {
  const { world, laptop } = await oneMachine();
  const ntfy = await serveNtfy(world, { isProtected: true });
  const printed = [JSON.stringify(await notifyBy(laptop, ntfy.urlOf(TOPIC, 'dana:s3cret-but-wrong')))];
  await tell(laptop, 'admin', 'Kept');
  for (const words of ['sync', 'doctor', 'status']) printed.push(JSON.stringify(await laptop.run(words)));
  expect(await findings(laptop, 'notify')).toMatchObject([
    { ok: false, detail: expect.stringContaining('answered 401: unauthorized') },
  ]);
  for (const text of [...printed, ...filesUnder(laptop.store).map((path) => readFileSync(path, 'latin1'))])
    expect(text).not.toContain('s3cret');

  const [token] = /tk_\w+/.exec(ntfy.manage('token add dana')) ?? [];
  const ways = { Password: CREDENTIALS, Token: `${token}`, 'Token as password': `:${token}` };
  for (const [subject, credentials] of Object.entries(ways)) {
    await notifyBy(laptop, ntfy.urlOf(TOPIC, credentials));
    await tell(laptop, 'admin', subject);
    await laptop.json('sync');
  }
  expect(await texts(ntfy)).toEqual(['Kept', ...Object.keys(ways)]);
});

test('what the rate limit refuses is sent when it allows', async () => {
  const { world, laptop } = await oneMachine();
  const settings = { 'visitor-request-limit-burst': 2, 'visitor-request-limit-replenish': '1s' };
  const ntfy = await serveNtfy(world, { settings });
  const subjects = ['1', '2', '3', '4', '5'];
  await notifyBy(laptop, ntfy.urlOf(TOPIC));
  for (const subject of subjects) await tell(laptop, 'admin', subject);
  expect((await laptop.run('sync')).stderr).toContain('answered 429');
  Object.assign(laptop.env, COURIER_ON);
  const markers = () => filesUnder(laptop.env.HOME as string).filter((path) => /\/mail-\w+$/.test(path));
  await laptop.json('status');
  await until(() => markers().length === subjects.length, 90_000);
  // A restart fills the allowance, for this test's own question.
  await ntfy.stop();
  await ntfy.start();
  expect((await texts(ntfy)).sort()).toEqual(subjects);
});

test("a topic that a person's machines share gets each message once, whichever was addressed or fetches first", async () => {
  const { world, laptop, desk } = await twoMachines();
  const [ntfy, lead] = [await serveNtfy(world), await world.machine('lead')];
  const own = recorder(laptop);
  await desk.json('register ben --standing');
  await laptop.json('register ben --standing --same-as desk/ben');
  await desk.json('register ben --standing --same-as laptop/ben');
  await notifyBy(desk, ntfy.urlOf(TOPIC));
  await notifyBy(laptop, ntfy.urlOf(TOPIC), `!${own.append}`);
  await lead.json('sync');
  const addresses = ['ben', 'desk/ben', 'laptop/ben'];
  for (const to of addresses) await tell(lead, to, to);
  await Promise.all([laptop, desk].map((clone) => clone.json('sync')));
  await tell(lead, 'desk/ben', 'While the desk sleeps');
  for (const clone of [laptop, desk]) await clone.json('sync');
  const all = [...addresses, 'While the desk sleeps'];
  expect((await texts(ntfy)).sort()).toEqual(all.toSorted());
  expect(own.subjects()).toEqual(all);
});
