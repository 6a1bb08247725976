// Another client, written from docs/format.md with none of our code: isomorphic-git for git, and a YAML parser.
import { createHash, createPublicKey, verify } from 'node:crypto';
import fs from 'node:fs';
import git from 'isomorphic-git';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { twoMachines } from '../support/team.ts';

function shortHash(text: string) {
  const bits = [...createHash('sha256').update(text).digest().subarray(0, 10)]
    .map((byte) => byte.toString(2).padStart(8, '0'))
    .join('');
  return bits.replace(/.{5}/g, (five) => '0123456789abcdefghijklmnopqrstuv'[Number.parseInt(five, 2)] as string);
}

function openRecord(file: string) {
  const [, frontMatter = '', body = ''] = /^---\n(.*?\n)---\n(.*)$/s.exec(file) ?? [];
  const record = parse(frontMatter);
  const signed = `git-mailbox record\n${frontMatter.replace(/^(id|signature): .*\n/gm, '')}---\n${body}`;
  const key = createPublicKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(record.signer, 'hex').toString('base64url') },
  });
  expect(verify(null, Buffer.from(signed), key, Buffer.from(record.signature, 'base64'))).toBe(true);
  const [fingerprint, identity] = [record.signer.slice(0, 24), record.from.split('/')[1]];
  expect(record.id).toBe(
    shortHash(
      record.key
        ? JSON.stringify([fingerprint, identity, record.key, record.replyTo ?? '', record.subject, body])
        : signed,
    ),
  );
  return { ...record, body, seat: `${fingerprint}/${identity}` };
}

test('a second client can read and verify the branch', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', '---\nBody', ['--subject', '1e3: "é" \u2028\u0085 #x']);
  await laptop.send('alice', 'bob', 'Keyed', '--key k');
  await desk.json(`ack ${id} --as bob --require-sync`);

  const repository = { fs, gitdir: world.remote };
  const oid = await git.resolveRef({ ...repository, ref: 'mail' });
  const read = async (filepath: string) =>
    Buffer.from((await git.readBlob({ ...repository, oid, filepath })).blob).toString();
  const paths = (await git.listFiles({ ...repository, ref: 'mail' })).filter((path) => path.includes('/'));
  const records = (await Promise.all(paths.map(read))).map(openRecord);

  expect(JSON.parse(await read('mailbox.json'))).toEqual({ format: 1 });
  for (const path of paths) expect(path).toMatch(/^[a-z0-9/.-]+$/);
  const bob = records.find(({ kind, from }) => kind === 'seat' && from === 'desk/bob').seat;
  expect(records).toContainEqual(
    expect.objectContaining({ id, subject: '1e3: "é" \u2028\u0085 #x', body: '---\nBody', recipients: [bob] }),
  );
  expect(records).toContainEqual(expect.objectContaining({ kind: 'receipt', seat: bob, acked: [id] }));
  world.inRemote('fsck --strict');
});
