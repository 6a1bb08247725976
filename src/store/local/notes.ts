// Small values that a clone remembers between commands. Each is declared, with its type, by the module that uses it.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonCache } from '../../system/files.ts';
import { parseRow } from '../database.ts';
import type { Store } from '../store.ts';

export interface Note<T> {
  get(store: Store): T | undefined;
  /** Undefined deletes it. Does nothing if the value is unchanged or the store is read-only. */
  set(store: Store, value: T | undefined): void;
}

function note<T>(get: Note<T>['get'], write: (store: Store, text: string | undefined) => void): Note<T> {
  return {
    get,
    set(store, value) {
      const text: string | undefined = JSON.stringify(value);
      if (store.writable && text !== JSON.stringify(get(store))) write(store, text);
    },
  };
}

/** A durable note, in state.db. Writing it takes three fsyncs. */
export function fact<T>(name: string): Note<T> {
  return note<T>(
    ({ state }) => parseRow(state.value<string>('SELECT value FROM facts WHERE name = ?', name)),
    ({ state }, text) =>
      text === undefined
        ? state.run('DELETE FROM facts WHERE name = ?', name)
        : state.run('INSERT OR REPLACE INTO facts VALUES (?, ?)', name, text),
  );
}

/** A note for caches and timing, in a `.hint` file. It is never fsynced, so a crash may lose it. */
export function hint<T>(name: string): Note<T> {
  const pathIn = (store: Store): string => join(store.directory, `${name}.hint`);
  return note<T>(
    (store) => readJsonCache(pathIn(store)),
    (store, text) => {
      if (text === undefined) return rmSync(pathIn(store), { force: true });
      const draft = `${pathIn(store)}.${process.pid}`;
      try {
        writeFileSync(draft, text);
        renameSync(draft, pathIn(store));
      } catch {
        // A full disk must not stop a read.
        rmSync(draft, { force: true });
      }
    },
  );
}

export function hintsStartingWith<T>(store: Store, prefix: string): Note<T>[] {
  const files = readdirSync(store.directory).filter((file) => file.startsWith(prefix) && file.endsWith('.hint'));
  return files.map((file) => hint<T>(file.slice(0, -'.hint'.length)));
}
