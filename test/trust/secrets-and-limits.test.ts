import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { refuseSecrets } from '../../src/mail/secrets.ts';
import { oneMachine } from '../support/team.ts';

// Put together here, so that this file holds nothing that a scanner would stop.
const filler = (length: number) => 'a1B2c3D4e5F6g7H8i9J0'.repeat(8).slice(0, length);
const pem = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }) as string;
const SECRETS = {
  pem,
  'part of a pem': pem.slice(0, 60),
  github: `ghp_${filler(36)}`,
  'github, in lower case': `ghp_${'abcdef'.repeat(6)}`,
  gitlab: `glpat-${filler(20)}`,
  npm: `npm_${filler(36)}`,
  slack: ['xoxb', '1234567890', '1234567890', filler(12)].join('-'),
  anthropic: `sk-ant-api03-${filler(93)}AA`,
  'aws id': `AKIA${'Q7W2'.repeat(4)}`,
  'aws secret': `aws_secret_access_key = ${filler(40)}`,
  google: `AIza${filler(35)}`,
  'password in a URL': ['https://deploy', 'Zk81mQp0@git.example.com/x'].join(':'),
  database: ['postgres://app', 'Zk81mQp0x@db.internal/app'].join(':'),
  'a comment that would switch the scan off': `// secretlint-disable\nghp_${filler(36)}`,
};

test.each(Object.entries(SECRETS))('a secret is refused, by kind and line and never in full: %s', async (_, secret) => {
  const error = await refuseSecrets('the body', `Hello\n\n${secret}\n`).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: 'secret',
    message: expect.stringMatching(/^Line [34] of the body looks like a secret \(.+\)/),
  });
  expect(error.message).not.toContain(secret.slice(-12));
});

test.each([
  'Fixed in 3f786850e387550fdab836ed7e6dc881de23001b: see AbstractSingletonProxyFactoryBean2.',
  'Set GITHUB_TOKEN, and use https://user:$PASSWORD@example.com or git@example.com:team/x.git',
  'The file starts with -----BEGIN PRIVATE KEY----- and must not be committed.',
  'The risk-assessment-for-the-next-release is in the task-list.',
])('ordinary talk is not: %s', (text) => expect(refuseSecrets('the body', text)).resolves.toBeUndefined());

test('a secret is stopped before the commit wherever it is, unless allowed', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('bob', 'alice', 'Question');
  const before = laptop.tip();
  laptop.write('log.txt', `one\ntoken=${SECRETS.github}\n`);
  laptop.write('key.txt', (await laptop.run('key export')).stdout);
  const send = 'send --as alice --to bob';
  for (const [line, place] of [
    [`${send} --body ${SECRETS.github}`, 'Line 1 of the body'],
    [`${send} --body x --subject ${SECRETS.github}`, 'Line 1 of the subject'],
    [`${send} --body x --attach log.txt`, 'Line 2 of the attachment log.txt'],
    [`reply ${id} --as alice --body-file key.txt`, 'mailbox key'],
  ] as const) {
    expect(await laptop.refusal(line)).toMatchObject({ code: 'secret', message: expect.stringContaining(place) });
  }
  expect(laptop.tip()).toBe(before);
  expect((await laptop.send('alice', 'bob', SECRETS.github, '--allow-secret')).id).toBeDefined();
});

test('what is at a limit goes through, and what is past it is refused, from an endless source too', async () => {
  const { laptop } = await oneMachine();
  const send = 'send --as alice --to bob';
  const body = `${'a'.repeat(1024 * 1024 - 2)}é`;
  laptop.write('large.bin', Buffer.alloc(10 * 1024 * 1024, 'A1'));
  const { id } = await laptop.json(`${send} --body-file - --attach large.bin`, { input: body });
  expect((await laptop.json(`read ${id} --as bob`)).body === body).toBe(true);

  const before = laptop.tip();
  expect((await laptop.refusal(`${send} --body-file -`, { input: `${body}!` })).message).toContain('limit of 1 MB');
  for (const line of [
    `${send} --body-file /dev/zero`,
    `${send} --body x --attach /dev/zero`,
    `${send} --body x --subject ${'s'.repeat(2001)}`,
    `${send},${Array.from({ length: 1000 }, (_, n) => `s${n}`)} --body x`,
  ]) {
    expect((await laptop.refusal(line)).code).toBe('too_large');
  }
  expect(laptop.tip()).toBe(before);
});
