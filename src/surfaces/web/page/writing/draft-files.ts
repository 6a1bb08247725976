// Stores drafts' attachments in IndexedDB. They are too large for local storage.

export interface DraftFile {
  id: string;
  name: string;
  size: number;
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open('drafts');
  request.onupgradeneeded = () => request.result.createObjectStore('files');
  return resultOf(request);
}

async function inStore<Result>(ask: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result> {
  database ??= openDatabase();
  return resultOf(ask((await database).transaction('files', 'readwrite').objectStore('files')));
}

/** Copies the bytes, because the file on disk may change or be deleted before the draft is sent. */
export async function keepFile({ id }: DraftFile, file: File): Promise<void> {
  const bytes = await file.arrayBuffer();
  await inStore((store) => store.put(bytes, id));
}

export async function keptFile({ id, name }: DraftFile): Promise<File> {
  const bytes = await inStore<ArrayBuffer | undefined>((store) => store.get(id));
  if (!bytes) throw new Error(`This browser no longer has ${name}. Remove it, and attach it again.`);
  return new File([bytes], name);
}

export function forgetFile({ id }: DraftFile): void {
  inStore((store) => store.delete(id));
}
