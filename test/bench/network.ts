import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../support/random.ts';
import { serveHttp } from '../support/remotes.ts';
import { startAgent } from '../support/stand-in.ts';
import type { Clone, World } from '../support/world.ts';
import { timeAwait } from './commands.ts';
import { type Column, commandTime, floorTime, inMs, median, RUNS, timed } from './measure.ts';
import { library } from './team.ts';

export async function team(world: World, prefix: string, size: number, url = world.remote) {
  const clones: Clone[] = [];
  for (let n = 0; n < size; n++) {
    const clone = world.clone(`${prefix}${n}`, { url, flags: '--single-branch' });
    await clone.json(`init --machine ${prefix}${n}`);
    await clone.json(`register ${prefix}${n}`);
    clones.push(clone);
  }
  for (const clone of clones) await clone.json('seats');
  return clones as [Clone, Clone, ...Clone[]];
}

function sendThenRead([from, to]: [Clone, Clone, ...Clone[]], prefix: string) {
  const runs = Array.from({ length: RUNS }, () => ({
    floor: floorTime(from),
    send: commandTime(from, `send --as ${prefix}0 --to ${prefix}1 --body Hello`),
    read: commandTime(to, `inbox --as ${prefix}1`),
  }));
  const of = (time: (run: (typeof runs)[0]) => number) => median(runs.map(time));
  return { floor: of(({ floor }) => floor), send: of(({ send }) => send), both: of(({ send, read }) => send + read) };
}

export async function timeDiskRemote(world: World, column: Column) {
  const clones = await team(world, 'disk', 8);
  const [one, two] = clones;
  const { floor, send, both } = sendThenRead(clones, 'disk');
  const inF = (ms: number) => `${(ms / floor).toFixed(1)} F (${inMs(ms)})`;
  column.set('`send`, pushed', inF(send));
  column.set("`send`, until it is in another clone's `inbox`", inF(both));
  column.set(
    '`send`, until an `await` on another clone prints; the worst run',
    await timeAwait(one, two, 'disk0', 'disk1'),
  );

  const sends = () =>
    clones.flatMap((clone, n) =>
      Array.from({ length: 10 }, (_, m) => clone.send(`disk${n}`, `disk${(n + 1) % 8}`, `Burst ${m}`)),
    );
  let pushed = 0;
  const burst = await timed(async () => {
    pushed = (await Promise.all(sends())).filter(({ sync }) => sync === 'pushed').length;
  });
  column.set('8 clones, each sending 10 at once', `${inF(burst)}, ${pushed} of 80 pushed`);

  const mailbox = await library.openMailbox({ cwd: one.dir, env: one.env, as: 'disk0' });
  await world.offline(() =>
    Promise.all(
      Array.from({ length: 1000 }, (_, n) => mailbox.send({ to: 'admin', body: `Offline ${n}`, nudge: false })),
    ),
  );
  await mailbox.close();
  await two.send('disk1', 'disk0', 'The remote moves');
  column.set('`sync` of 1,000 offline messages onto a remote that has moved', inMs(commandTime(one, 'sync')));
}

type Server = Awaited<ReturnType<typeof serveHttp>>;

async function traffic(server: Server, work: () => unknown) {
  const before = server.counts();
  await work();
  const after = server.counts();
  return {
    requests: after.requests - before.requests,
    fetches: after.fetches - before.fetches,
    pushes: after.pushes - before.pushes,
  };
}

export async function timeHttpRemote(world: World, column: Column) {
  const server = await serveHttp(world);
  const clones = await team(world, 'web', 5, server.url);
  const [one, two] = clones;
  const trips = async (clone: Clone, line: string) => {
    const { requests, fetches, pushes } = await traffic(server, () => commandTime(clone, line));
    return `${fetches + pushes} (${requests} HTTP requests)`;
  };
  column.set('Round trips: `send`', await trips(one, 'send --as web0 --to web1 --body x'));
  column.set('Round trips: `send`, when the remote has moved', await trips(two, 'send --as web1 --to web0 --body x'));
  column.set('Round trips: a read, with new mail', await trips(one, 'inbox --as web0'));
  column.set('Round trips: a read, with nothing new', await trips(one, 'inbox --as web0'));
  for (const delayMs of [0, 100]) {
    server.set({ delayMs });
    const { send, both } = sendThenRead(clones, 'web');
    column.set(
      `HTTP, ${delayMs} ms added to each request: \`send\`; until in another \`inbox\``,
      `${inMs(send)}; ${inMs(both)}`,
    );
  }
  server.set({ delayMs: 0 });
  await timeTraffic(server, clones, column);
}

/** Five couriers, and a message to another machine every 12 s, each of which is claimed. */
export async function timeTraffic(server: Server, clones: Clone[], column: Column) {
  const random = seededRandom(5);
  for (const [n, clone] of clones.entries()) {
    clone.env.MAILBOX_COURIER = undefined;
    await (await startAgent(clone, 'claude')).json(`register web${n}`);
  }
  // Until each courier has made its first fetch.
  await sleep(3000);
  const minutes = 3;
  const { fetches, pushes } = await traffic(server, async () => {
    for (let n = 0; n < 5 * minutes; n++) {
      const from = random.below(5);
      const to = (from + 1 + random.below(4)) % 5;
      const next = sleep(12_000);
      const { id } = await (clones[from] as Clone).send(`web${from}`, `web${to}`, 'Work');
      await sleep(3000);
      await clones[to]?.json(`claim ${id} --as web${to}`);
      await next;
    }
  });
  column.set(
    'Five machines, five messages a minute: pushes; fetches a minute',
    `${(pushes / minutes).toFixed(1)}; ${Math.round(fetches / minutes)}`,
  );
}
