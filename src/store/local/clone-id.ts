import { randomBytes } from 'node:crypto';
import type { Store } from '../store.ts';
import { fact } from './notes.ts';

/** A random id for this clone, created on first use. A `--here` task names it. */
export const cloneId = fact<string>('cloneId');

export function requireCloneId(store: Store): string {
  return store.state.transaction(() => {
    const id = cloneId.get(store) ?? randomBytes(8).toString('hex');
    cloneId.set(store, id);
    return id;
  });
}
