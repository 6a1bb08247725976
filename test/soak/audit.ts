import type { Clone, World } from '../support/world.ts';
import { inMailRepository } from '../sync/tools.ts';

/** What the commands that exited 0 promised, and what else happened. */
export interface Ledger {
  /** Each message's body, by its id. No two bodies are the same. */
  sent: Map<string, string>;
  acked: Set<string>;
  faults: string[];
  commands: number;
  kills: number;
  outages: number;
}

async function faultsOf(clone: Clone, { sent, acked }: Ledger, tip: string) {
  const rows: { id: string; subject: string; mailbox: string }[] = (await clone.json('messages --limit 0')).messages;
  const byId = new Map(rows.map((row) => [row.id, row]));
  const { unpushed, lost, setAside } = await clone.json('status');
  inMailRepository(clone, 'fsck --strict');
  clone.git('fsck --strict');
  return [
    ...[...sent].map(([id, body]) => byId.get(id)?.subject !== body && `lacks ${body}`),
    ...[...acked].map((id) => byId.get(id)?.mailbox !== 'acked' && `lacks the ack of ${id}`),
    new Set(rows.map(({ subject }) => subject)).size !== rows.length && 'has a message twice',
    unpushed + lost + setAside > 0 && `has ${unpushed} unpushed, ${lost} lost and ${setAside} set aside`,
    clone.tip() !== tip && 'is not at the tip of the remote',
  ].flatMap((fault) => (fault ? `${clone.dir} ${fault}` : []));
}

/** Lets every clone push and then fetch, and returns each promise that was broken. A failed fsck throws. */
export async function audit(world: World, clones: Clone[], ledger: Ledger) {
  for (const clone of [...clones, ...clones]) await clone.json('sync');
  world.inRemote('fsck --strict');
  const added = world.inRemote('log --format= --name-only --diff-filter=A mail').split('\n').filter(Boolean);
  const faults = [
    new Set(added).size !== added.length && 'the remote has a file that was added twice',
    world.inRemote('rev-list --merges mail') && 'the remote has a merge',
  ].flatMap((fault) => fault || []);
  const tip = world.inRemote('rev-parse mail');
  for (const clone of clones) faults.push(...(await faultsOf(clone, ledger, tip)));
  return faults;
}
