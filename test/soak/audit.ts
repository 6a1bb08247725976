import type { Clone } from '../support/world.ts';
import { inMailRepository } from '../sync/tools.ts';
import { auditHolds } from './audit-holds.ts';
import type { Ledger } from './ledger.ts';

const MAX_ROUNDS = 8;

async function faultsOf(clone: Clone, { sent, acked }: Ledger, tip: string) {
  const list = async (line: string): Promise<{ id: string; subject: string; mailbox?: string }[]> =>
    (await clone.json(`${line} --limit 0`)).messages;
  const notes = (await list('history --all')).filter(({ subject }) => subject.startsWith('note-'));
  const subjects = new Map(notes.map(({ id, subject }) => [id, subject]));
  const states = new Map((await list('messages')).map(({ id, mailbox }) => [id, mailbox]));
  const { unpushed, lost, setAside, partialHistory } = await clone.json('status');
  inMailRepository(clone, 'fsck --strict');
  clone.git('fsck --strict');
  return [
    ...[...sent].map(([id, body]) => subjects.get(id) !== body && `lacks ${body}`),
    ...[...acked].map((id) => states.get(id) !== 'acked' && `lacks the ack of ${id}`),
    new Set(notes.map(({ subject }) => subject)).size !== notes.length && 'has a message twice',
    unpushed + lost + setAside > 0 && `has ${unpushed} unpushed, ${lost} lost and ${setAside} set aside`,
    partialHistory && 'has not caught up',
    clone.tip() !== tip && 'is not at the tip of the remote',
  ].flatMap((fault) => (fault ? `${clone.dir} ${fault}` : []));
}

/** A heal can make a clone write, to tell a seat that it has lost, so it takes rounds until nobody has more to push. */
async function settle(remote: Clone, clones: Clone[]) {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before = remote.git('rev-parse mail');
    for (const clone of clones) await clone.json('sync --heal');
    if (remote.git('rev-parse mail') === before && clones.every((clone) => clone.tip() === before)) return true;
  }
  return false;
}

/** Lets every clone heal, push and fetch, and returns each promise that was broken. A failed fsck throws. */
export async function audit(remote: Clone, clones: Clone[], ledger: Ledger) {
  const hasSettled = await settle(remote, clones);
  remote.git('fsck --strict');
  const added = remote.git('log --format= --name-only --diff-filter=A mail').split('\n').filter(Boolean);
  const faults = [
    !hasSettled && 'the clones never stop pushing',
    new Set(added).size !== added.length && 'the remote has a file that was added twice',
    remote.git('rev-list --merges mail') && 'the remote has a merge',
  ].flatMap((fault) => fault || []);
  const tip = remote.git('rev-parse mail');
  for (const clone of clones) faults.push(...(await faultsOf(clone, ledger, tip)));
  return [...faults, ...(await auditHolds(remote, clones, ledger))];
}
