// What one clone does in the soak. Its `admin` sends mail and posts tasks, and its agents race for holds.
import type { Clone } from '../support/world.ts';
import { DAY, setClock } from '../sync/tools.ts';
import { Commands, killCourier, type Random } from './commands.ts';
import type { HoldEvent, Ledger } from './ledger.ts';

export interface Member {
  clone: Clone;
  machine: string;
  agents: string[];
  /** The others' clocks stay right, so that the audit can hold their seats to more. */
  mayHaveWrongClock: boolean;
}

const ROLE = 'worker';
const CLOCKS = [0, 0, -3650 * DAY, -7 * DAY, -60_000, 3_600_000, 400 * DAY];
const REFUSALS = ['taken', 'nothing_to_take', 'reserved', 'not_found', 'not_allowed'];
/** Everyone goes for the latest tasks, and for one area until it has changed hands a few times. */
const CONTESTED_TASKS = 3;
const EVENTS_TO_AN_AREA = 12;

export function linesToJoin({ machine, agents }: Member) {
  return [`init --machine ${machine}`, ...agents.map((seat) => `register ${seat} --role ${ROLE}`)];
}

export class Worker {
  private readonly commands: Commands;
  private readonly posted: string[] = [];
  private bodies = 0;

  constructor(
    private readonly member: Member,
    private readonly machines: string[],
    private readonly random: Random,
    private readonly ledger: Ledger,
  ) {
    this.commands = new Commands(member.clone, random, ledger);
  }

  private async send(flags: string): Promise<string | undefined> {
    const body = `note-${this.member.machine}-${this.bodies++}`;
    const { result } = await this.commands.run('admin', `send ${flags} --body ${body}`);
    if (result) this.ledger.sent.set(result.id, body);
    return result?.id;
  }

  private async ack() {
    const { result } = await this.commands.run('admin', 'ack --all');
    for (const id of result?.acked ?? []) this.ledger.acked.add(id);
  }

  private async post() {
    const id = await this.send(`--task --to role:${ROLE}`);
    if (id) for (const list of [this.posted, this.ledger.tasks]) list.push(id);
  }

  private contestedTask() {
    return this.random.pick(this.ledger.tasks.slice(-CONTESTED_TASKS));
  }

  /** The latest tasks, or reservations, that the seat has got and not given up. */
  private ownThings(seat: string, kind: 'tasks' | 'reservations') {
    const last = new Map(this.ledger.holds.filter((event) => event.seat === seat).map((e) => [e.thing, e.what]));
    return [...last.keys()]
      .filter((thing) => last.get(thing)?.startsWith('got') && this.ledger.sent.has(thing) === (kind === 'tasks'))
      .slice(-2);
  }

  private async take(seat: string, id = '', over = false) {
    const { result, ...span } = await this.commands.run(seat, `take ${id}${over ? ' --over' : ''}`.trim(), REFUSALS);
    if (over) this.ledger.takeovers.push({ ...span, thing: id });
    if (!result) return;
    // Its sender may have been killed before it could say so.
    this.ledger.sent.set(result.id, result.subject);
    this.ledger.holds.push({ ...span, seat, thing: result.id, what: 'got' });
  }

  private async reserve(seat: string) {
    const area = Math.floor(this.ledger.holds.length / EVENTS_TO_AN_AREA);
    const [folder, a, b] = ['', '/a.ts', '/b.ts'].map((file) => `area-${area}${file}`);
    const what = this.random.pick([`${folder}/**`, a, `${a} ${b}`, `--name db-${area}`]);
    const { result, ...span } = await this.commands.run(seat, `reserve ${what}`, REFUSALS);
    for (const { pattern: thing } of result?.reservations ?? [])
      this.ledger.holds.push({ ...span, seat, thing, what: result.confirmed ? 'got' : 'got for now' });
  }

  private async giveUp(seat: string, thing: string | undefined, how: 'release' | 'reply') {
    if (!thing) return;
    const words = how === 'reply' ? `reply ${thing} --body Done` : `release ${thing}`;
    const { result, ...span } = await this.commands.run(seat, words, REFUSALS);
    const hasClosed = result?.task === 'done' && !result.late && result.sync === 'pushed';
    const what: HoldEvent['what'] = hasClosed ? 'closed' : result ? 'gave up' : 'tried to give up';
    this.ledger.holds.push({ ...span, seat, thing, what });
  }

  private jumpClock() {
    const { clone, agents } = this.member;
    this.ledger.firstWrongClock = Math.min(this.ledger.firstWrongClock, performance.now());
    for (const seat of agents) this.ledger.mistimed.add(seat);
    setClock(clone, this.random.pick(CLOCKS));
  }

  async step({ wrongClocks }: { wrongClocks: boolean }) {
    const { member, random, ledger, commands } = this;
    const seat = random.pick(member.agents);
    const [task, ownPost] = [this.contestedTask(), this.posted.at(-1)];
    const ownTask = random.pick(this.ownThings(seat, 'tasks'));
    const ownReservation = random.pick(this.ownThings(seat, 'reservations'));
    const mayJump = wrongClocks && member.mayHaveWrongClock;
    const choices: [weight: number, isPossible: unknown, act: () => unknown][] = [
      [5, true, () => this.send(`--to ${random.pick(this.machines)}/admin`)],
      [2, true, () => this.ack()],
      [1, true, () => commands.run('admin', random.pick(['sync', 'inbox']))],
      [3, ledger.counts.rewinds, () => commands.run('admin', 'sync --heal')],
      [task ? 2 : 20, true, () => this.post()],
      [1, ownPost, () => commands.run('admin', `cancel ${this.posted.pop()}`, REFUSALS)],
      [2, task, () => this.take(seat)],
      [4, task, () => this.take(seat, task)],
      [2, task, () => this.take(seat, task, true)],
      [1, task, () => this.giveUp(seat, task, 'reply')],
      [4, ownTask, () => this.giveUp(seat, ownTask, random.pick(['release', 'release', 'reply']))],
      [5, true, () => this.reserve(seat)],
      [3, ownReservation, () => this.giveUp(seat, ownReservation, 'release')],
      [ledger.mistimed.has(seat) ? 3 : 30, mayJump, () => this.jumpClock()],
      [1, true, async () => (await killCourier(member.clone, random.pick([-1, 1]))) && ledger.counts.kills++],
    ];
    await random.pick(choices.flatMap(([weight, isPossible, act]) => Array(isPossible ? weight : 0).fill(act)))();
    await commands.rest();
  }
}
