// How soon mail is heard of, and what that costs the host: notifications, the signal, and pushes that share.
import { once } from 'node:events';
import { existsSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveNtfy } from '../support/ntfy.ts';
import { serveHttp } from '../support/remotes.ts';
import { Tmux } from '../support/tmux.ts';
import { until, type World } from '../support/world.ts';
import { type Column, floorOf, inMs, median, RUNS, timed } from './measure.ts';
import { team, timeTraffic } from './network.ts';
import { library } from './team.ts';

const medianAndWorst = (times: number[]) => `${inMs(median(times))}; ${inMs(Math.max(...times))}`;

/** The mail comes by a send in this process, whose own few milliseconds are counted too. */
export async function timeNotifications(world: World, column: Column) {
  const ntfy = await serveNtfy(world);
  const clone = await world.machine('laptop', 'alice');
  const mailbox = await library.openMailbox({ cwd: clone.dir, env: { ...clone.env }, as: 'alice' });
  world.onClose(() => mailbox.close());
  clone.env.MAILBOX_COURIER = undefined;
  const file = join(world.root, 'told');
  writeFileSync(file, '');
  const watcher = watch(file);
  const [stream] = await once(get(`${ntfy.urlOf('phone')}/raw`), 'response');
  const ways = [
    ['ntfy', ntfy.urlOf('phone'), () => once(stream, 'data')],
    ['a command', `!cat >> ${file}`, () => once(watcher, 'change')],
  ] as const;
  // The stream starts with an empty line.
  await once(stream, 'data');
  for (const [name, way, heard] of ways) {
    await clone.json(['init', '--notify', way]);
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      await sleep(700);
      times.push(await timed(() => Promise.all([heard(), mailbox.send({ to: 'admin', body: 'Hello' })])));
    }
    column.set(`From mail reaching the clone to its notification, by ${name}; the worst run`, medianAndWorst(times));
  }
  watcher.close();
  stream.destroy();
}

export async function timeSignal(world: World, column: Column) {
  const [server, ntfy] = [await serveHttp(world), await serveNtfy(world)];
  const clones = await team(world, 'web', 5, server.url);
  for (const clone of clones) await clone.json(`init --signal ${ntfy.urlOf('team')}`);
  const [one, two] = clones;
  two.env.MAILBOX_COURIER = undefined;
  const bob = await new Tmux(world).agent(two, { seat: 'bob', program: 'claude' });
  await one.json('sync');
  const [pasted, submitted]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    await sleep(2000);
    const [seen, start] = [bob.log().length, Date.now()];
    await one.send('web0', 'bob', 'Hello');
    await until(() => bob.submitted().length > run, 60_000);
    pasted.push((bob.log()[seen]?.at ?? 0) - start);
    submitted.push((bob.log().at(-1)?.at ?? 0) - start);
  }
  column.set("From starting `send` to the notice in another clone's pane; the worst run", medianAndWorst(pasted));
  column.set('The same, to its Enter', medianAndWorst(submitted));
  await timeTraffic(server, clones, column);
}

export async function timeSharedPushes(world: World, column: Column) {
  const [WRITERS, EACH, ROUNDS] = [8, 10, 3];
  const [ninth, ...writers] = await team(world, 'disk', WRITERS + 1);
  const tries = join(world.root, 'tries');
  const lines = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').length - 1 : 0);
  const pushes = () => [lines(join(world.remote, 'logs/refs/heads/mail')), lines(tries)] as const;
  world.inRemote('config core.logAllRefUpdates true');
  for (const clone of writers) {
    clone.git(['config', 'remote.origin.receivepack', `echo >> ${tries}; exec git-receive-pack`]);
    clone.env.MAILBOX_COURIER = undefined;
  }
  const rounds: { floors: number; landed: number; tried: number }[] = [];
  for (let round = 1; round <= ROUNDS; round++) {
    // Until the couriers have ended, and no clone remembers the last round's races.
    await sleep(12_000);
    const [floor, before] = [floorOf(ninth), pushes()];
    const ms = await timed(async () => {
      await Promise.all(
        writers.map(async (clone, n) => {
          for (let m = 0; m < EACH; m++) await clone.send(`disk${n + 1}`, 'disk0', `Message ${m}`);
        }),
      );
      while ((await ninth.json('inbox --as disk0 --limit 1')).unread < round * WRITERS * EACH) await sleep(100);
    });
    const after = pushes();
    rounds.push({ floors: Math.round(ms / floor), landed: after[0] - before[0], tried: after[1] - before[1] });
  }
  const each = (figure: keyof (typeof rounds)[0]) => rounds.map((round) => round[figure]).join(', ');
  column.set('8 clones, 10 sends each one after another, until a ninth has all', `${each('floors')} F`);
  column.set('Its pushes that landed; that were tried', `${each('landed')}; ${each('tried')}`);
}
