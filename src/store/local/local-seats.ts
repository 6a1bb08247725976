import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { SeatId } from '../../mail/names.ts';
import { ownersOn, type Seat } from '../../mail/roster.ts';
import { readIfPresent } from '../../system/files.ts';
import { readRoster } from '../index/read-roster.ts';
import type { Store } from '../store.ts';

/** Notes that a seat was registered in this clone, so that mail for it need not wait for a push. */
export function noteLocalSeat(store: Store, seat: SeatId, ephemeral = false): void {
  const { gitDir, commonDir } = store.repository;
  const worktree = ephemeral && existsSync(join(gitDir, 'gitdir')) && gitDir !== commonDir ? gitDir : null;
  store.state.run('INSERT OR REPLACE INTO local_seats VALUES (?, ?)', seat, worktree);
}

export function forgetLocalSeat(store: Store, seat: SeatId): void {
  store.state.run('DELETE FROM local_seats WHERE seat = ?', seat);
}

export function localSeats(store: Store): SeatId[] {
  return store.state.column('SELECT seat FROM local_seats');
}

export function isLocalSeat(store: Store, seat: SeatId): boolean {
  return store.state.value('SELECT 1 FROM local_seats WHERE seat = ?', seat) !== undefined;
}

/** The ephemeral seats whose worktree has been removed. Git's `gitdir` file tracks a worktree that was moved. */
export function seatsWithoutWorktree(store: Store): SeatId[] {
  const rows = store.state.all<{ seat: SeatId; gitDir: string }>(
    'SELECT seat, ephemeral_in AS gitDir FROM local_seats WHERE ephemeral_in NOT NULL',
  );
  const { commonDir } = store.repository;
  const isGone = (gitDirThen: string): boolean => {
    const gitDir = join(commonDir, 'worktrees', basename(gitDirThen));
    const link = readIfPresent(join(gitDir, 'gitdir'))?.trimEnd();
    if (!link) return true;
    // If the clone and its worktree were moved together, `gitdir` is stale until `git worktree repair`.
    const movedAlong = resolve(commonDir, relative(dirname(dirname(gitDirThen)), resolve(gitDirThen, link)));
    return !existsSync(resolve(gitDir, link)) && !existsSync(movedAlong);
  };
  return rows.filter(({ gitDir }) => isGone(gitDir)).map(({ seat }) => seat);
}

/** This machine's owners. */
export function localOwners(store: Store): Seat[] {
  return ownersOn(readRoster(store.index), store.machine);
}
