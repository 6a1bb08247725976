// Finds which queued message caused a `content` refusal. The error gives ids only, since a subject may contain the
// secret.
import { queuedFiles } from '../store/index/read-files.ts';
import type { Store } from '../store/store.ts';
import { askGit, git } from '../system/git.ts';
import { CONTENT } from './classify-failure.ts';
import { explained, type RemoteError } from './failures.ts';

const MAX_NAMED = 5;
const MAX_COMMITS_LOOKED_UP = 10;

interface QueuedMessage {
  id: string;
  /** Its record, then its attachments. */
  files: { path: string; blob: string }[];
}

/** Oldest first, since a path starts with its date. */
function queuedMessages(store: Store): QueuedMessage[] {
  const rows = queuedFiles(store.index);
  const attachments = rows.filter(({ path }) => path.startsWith('attachments/'));
  return rows.flatMap((row) => {
    const folder = row.path.replace(/^messages(.*)\.md$/, 'attachments$1/');
    return row.id ? { id: row.id, files: [row, ...attachments.filter(({ path }) => path.startsWith(folder))] } : [];
  });
}

/** Hosts name a path, a blob or a commit. Prefer a path or blob, since the commit may just be the tip of the push. */
function namedByHost(store: Store, queue: QueuedMessage[], words: string): QueuedMessage[] {
  const oids = [...new Set(words.match(/\b[0-9a-f]{7,64}\b/g))];
  const having = (isNamed: (file: QueuedMessage['files'][0]) => boolean): QueuedMessage[] =>
    queue.filter(({ files }) => files.some(isNamed));
  const byFile = having(({ path, blob }) => words.includes(path) || oids.some((oid) => blob.startsWith(oid)));
  if (byFile.length > 0) return byFile;
  const added = oids
    .slice(0, MAX_COMMITS_LOOKED_UP)
    .flatMap((oid) => askGit(store.git, ['diff-tree', '-r', '--name-only', `${oid}^{commit}`])?.split('\n') ?? []);
  return having(({ path }) => added.includes(path));
}

function largestFirst(store: Store, queue: QueuedMessage[]): QueuedMessage[] {
  const blobs = queue.flatMap(({ files }) => files.map(({ blob }) => `${blob}\n`)).join('');
  const sizes = git(store.git, ['cat-file', '--batch-check=%(objectsize)'], blobs).toString().split('\n').values();
  return queue
    .map((message) => ({ message, bytes: message.files.reduce((sum) => sum + Number(sizes.next().value), 0) }))
    .sort((a, b) => b.bytes - a.bytes)
    .map(({ message }) => message);
}

/**
 * When the host names nothing: the largest first for a size limit, otherwise messages with attachments, oldest first.
 */
function likeliestFirst(store: Store, queue: QueuedMessage[], words: string): QueuedMessage[] {
  if (/size|large|big|exceed|413/i.test(words)) return largestFirst(store, queue);
  return queue.toSorted((a, b) => Number(b.files.length > 1) - Number(a.files.length > 1));
}

export function nameRefusedMail(store: Store, error: RemoteError): RemoteError {
  const queue = queuedMessages(store);
  if (queue.length === 0) return error;
  const named = queue.length === 1 ? queue : namedByHost(store, queue, error.words);
  const suspects = named.length > 0 ? named : likeliestFirst(store, queue, error.words);
  const [first, ...others] = suspects.slice(0, MAX_NAMED).map(({ id }) => id);
  const wayOut =
    named.length > 0
      ? `No later mail can be pushed until you run ${[first, ...others].map((id) => `\`mailbox retract ${id}\``).join(' and ')}.`
      : `It does not say which message, and no mail can be pushed until that one is retracted. The likeliest is ${first} (\`mailbox retract ${first}\`), then ${others.join(', ')}; \`mailbox messages\` shows all that is queued.`;
  return explained({ ...CONTENT, wayOut }, error);
}
