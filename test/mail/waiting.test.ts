import { expect, test } from 'vitest';
import { oneMachine, twoMachines } from '../support/team.ts';
import { type Clone, type Running, until } from '../support/world.ts';

const lines = ({ output }: Running) =>
  output.stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A watch shows only what comes after it began, so mail is sent until some shows. */
async function untilWatching(clone: Clone, watch: Running, flags = '') {
  await until(async () => (await clone.send('alice', 'bob', 'Probe', flags)) && watch.output.stdout);
}

test('await on a thread takes the first unread message, from another machine too', async () => {
  const { laptop, desk } = await twoMachines();
  await laptop.send('alice', 'bob', 'Earlier', '--thread t');
  await laptop.send('admin', 'bob', 'From someone else', '--thread t');
  await laptop.send('alice', 'bob', 'Elsewhere');
  const line = 'await --as bob --thread t --from alice --json';
  expect(JSON.parse((await desk.run(line)).stdout).body).toBe('Earlier');
  const waiting = desk.start(line);
  await laptop.send('alice', 'bob', 'Later', '--thread t');
  expect(JSON.parse((await waiting.done).stdout).body).toBe('Later');
  expect(await desk.subjects('list --as bob')).toEqual(['Elsewhere', 'From someone else']);
});

test('await on a message ends when every recipient has closed it', async () => {
  const { laptop, desk } = await twoMachines();
  await laptop.json('register carol');
  const { id } = await laptop.send('alice', 'bob,carol', 'Do it', '--reply required');
  await desk.json(`reply ${id} --as bob --body Done`);
  await laptop.json(`reply ${id} --as carol --body Half --resolution partial`);
  await laptop.json('sync');
  expect(await laptop.run(`await ${id} --as alice --max-wait 0.3`)).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('waiting: Answered: desk/bob (done). Still owed by: laptop/carol (partial).'),
  });
  const waiting = laptop.start(`await ${id} --as alice --json`);
  await laptop.json(`reply ${id} --as carol --body No --resolution refused`);
  const expected = { answers: [{ body: 'Done' }, { body: 'Half' }, { body: 'No', resolution: 'refused' }] };
  expect(JSON.parse((await waiting.done).stdout)).toMatchObject(expected);
  expect(await laptop.json(`await ${id} --as alice`)).toMatchObject(expected);
});

test.each(['reply ID --resolution partial', 'send --to alice --reply-to ID'])(
  'await returns with a question that is asked back by `%s`',
  async (asking) => {
    const { laptop } = await oneMachine();
    const { id } = await laptop.send('alice', 'bob', 'Split it', '--reply required');
    const waiting = laptop.start(`await ${id} --as alice --json`);
    const question = await laptop.json(`${asking.replace('ID', id)} --as bob --reply required --body How?`);
    const { code, stdout, stderr } = await waiting.done;
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { answers: [{ body: 'How?' }], owedBy: ['laptop/bob'] }]);
    expect(stderr).toContain(`asked you a question, in ${question.id}`);
    expect((await laptop.refusal(`await ${question.id} --as bob --timeout 1`)).message).toContain(
      'Answered: nobody. Still owed by: laptop/alice (read).',
    );
    await laptop.json(`reply ${question.id} --as alice --body Yearly`);
    expect((await laptop.refusal(`await ${id} --as alice --timeout 1`)).code).toBe('timeout');
  },
);

test('mail stays unread when nothing reads the output, or a harness may cut it off', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob,admin', 'Do it', '--reply required --thread t');
  const answer = await laptop.json(`reply ${id} --as admin --subject First --body ${'x'.repeat(30_000)}`);
  await laptop.json(`reply ${id} --as bob --subject Second --body Done`);
  for (const line of [`await ${id}`, 'await --thread t', `claim ${answer.id}`, `read ${answer.id} --ack`]) {
    const running = laptop.start(`${line} --as alice`);
    running.child.stdout?.destroy();
    expect(await running.done, line).toMatchObject({ code: 1, stderr: expect.stringContaining('no mail was marked') });
  }
  expect(await laptop.subjects('list --as alice')).toEqual(['Second', 'First']);
  expect((await laptop.json(`await ${id} --as alice`)).answers).toHaveLength(2);
  expect(await laptop.subjects('list --as alice')).toEqual(['Second']);
});

test('the timeout is counted across runs', async () => {
  const { laptop } = await oneMachine();
  const codes: (number | null)[] = [];
  while (codes.at(-1) !== 1 && codes.length < 5) {
    const { code, stdout } = await laptop.run('await --as bob --thread t --timeout 3000 --max-wait 1');
    expect(stdout).toBe('');
    codes.push(code);
  }
  expect(codes.join('')).toMatch(/^0{1,2}1$/);
  expect((await laptop.run('await --as bob --thread t --timeout 3000 --max-wait 0.1')).code).toBe(0);
});

test('watch streams new mail without acking, and ends cleanly on Ctrl-C', async () => {
  const { laptop } = await oneMachine();
  await laptop.send('alice', 'bob', 'Old', '--thread t');
  const watch = laptop.start('watch --as bob --thread t --from alice --json');
  await untilWatching(laptop, watch, '--thread t');
  await laptop.send('alice', 'bob', 'Elsewhere');
  await laptop.send('alice', 'bob', 'New', '--thread t');
  await until(() => watch.output.stdout.includes('New'));
  watch.child.kill('SIGINT');
  expect(await watch.done).toMatchObject({ code: 130, stderr: '' });
  expect(
    lines(watch)
      .map(({ body }) => body)
      .filter((body) => body !== 'Probe'),
  ).toEqual(['New']);
  const { total, unread } = await laptop.json('inbox --as bob');
  expect(unread).toBe(total);
});

test('watch --once prints one line as soon as there is unread mail, and writes nothing', async () => {
  const { laptop, desk } = await twoMachines();
  expect((await desk.refusal('watch --once --as bob --track api')).code).toBe('not_found');
  const watch = desk.start('watch --once --as bob');
  const { id } = await laptop.send('alice', 'bob', 'Wake\nup');
  const line = `1 unread message, the latest from laptop/alice: Wake | run: mailbox claim ${id} --as bob\n`;
  expect(await watch.done).toMatchObject({ code: 0, stdout: line });
  expect((await desk.run('watch --once --as bob')).stdout).toBe(line);
  expect((await desk.json(`show ${id}`)).recipients).toMatchObject([{ seen: null, acked: null }]);
});

test('watch --once exits 3 when the remote has been out of reach for a minute', async () => {
  const { world, desk } = await twoMachines();
  const hurry = desk.write(
    'hurry.cjs',
    'const now = Date.now, start = now(); Date.now = () => start + (now() - start) * 40;',
  );
  const result = await world.offline(() =>
    desk.run('watch --once --as bob', { env: { NODE_OPTIONS: `--require ${hurry}` } }),
  );
  expect(result).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('Not watching') });
});
