import { expect, test } from 'vitest';
import { oneMachine, twoMachines } from '../support/team.ts';

const FOUND_BY: Record<string, string[]> = {
  'Call api.getUserById(7)': ['getUser', 'GETUSERBYID', 'UserById', 'userby', 'get_user', 'api.getUser', 'id', 'get'],
  'Rename load_account_rows': ['load_acc', 'loadAccount', 'account-row', 'account'],
  'See src/billing/invoice-list.tsx': ['src/bill', 'invoice-lis', 'InvoiceList', 'list.tsx'],
  'Two Migrations, three PRs': ['migration', 'MIGR', 'thre migra', 'pr'],
  'parseHTTPHeaders on github': ['http', 'header', 'HttpHeader', 'GitHub'],
  'Straße, Łódź, re\u0301sume\u0301s': ['strasse', 'lodz', 'résumé', 'resume'],
  'Новые МИГРАЦИИ, ёлка, получитьЗаказы': ['миграци', 'елка', 'заказ'],
  'Οι δοκιμές': ['ΔΟΚΙΜΕΣ', 'δοκιμ'],
  แก้ไขฐานข้อมูลแล้ว: ['ฐานข้อมูล', 'แก้ไข'],
  'किताबें पढ़ो': ['किताब'],
  مُسْتَخْدِمون: ['مستخدم'],
  '데이터베이스를 修正しましたＷｅｂｈｏｏｋ': ['데이터', '修正', 'webhook'],
  '⚠️warnings': ['warning'],
  [Array.from({ length: 40 }, (_, n) => `shard${n}x`).join(' ')]: ['shard', 'shard3'],
};

test('a word is found by its start, in any spelling and script, until its message is retracted', async () => {
  const { laptop } = await oneMachine();
  const search = async (words: string) => (await laptop.json(['search', '--offline', '--as', 'bob', words])).messages;
  const padding = 'Some opening words. '.repeat(10);
  for (const [text, queries] of Object.entries(FOUND_BY)) {
    const { id } = await laptop.send('alice', 'bob', `${padding}\n${text}`);
    for (const [at, found] of (await Promise.all(queries.map(search))).entries())
      expect(found, queries[at]).toMatchObject([{ id }]);
  }
  for (const words of ['igration', 'mi', 'getUsers', 'कातिब']) expect(await search(words), words).toEqual([]);
  for (const [words, quoted] of Object.entries({ lodz: 'Łódź', get_user: 'getUserById' }))
    expect((await search(words))[0].excerpt).toContain(quoted);

  await laptop.json(`retract ${(await search('UserById'))[0].id} --as alice`);
  expect(await search('UserById')).toEqual([]);
});

test("a thread's label and an attachment's name are found, by date and not by arrival", async () => {
  const { laptop, desk } = await twoMachines();
  const file = desk.write('quarterly-plan.txt', 'Numbers');
  await laptop.world.offline(() => desk.send('bob', 'alice', 'Written first', ['--attach', file]));
  await laptop.send('alice', 'bob', 'Written second', '--thread quarterly-review');
  await desk.json('sync');
  expect(await laptop.subjects('search quarterly --all')).toEqual(['Written second', 'Written first']);
  expect(await laptop.subjects('search quarterly --all --limit 1')).toEqual(['Written second']);
});
