import { existsSync, lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { readIfPresent } from '../../system/files.ts';
import { askGit, git, userPlace } from '../../system/git.ts';
import type { Repository } from '../../system/repository.ts';
import type { Settings } from '../../system/settings.ts';
import type { Store } from '../store.ts';
import { fact } from './notes.ts';

const NAME = '.mailbox';
const MAX_BYTES = 64 * 1024;
/** Matches sparse-checkout patterns that exclude only folders, as in cone mode. */
const KEEPS_TOP_FILES = /^\/\*\n(?:!?\/.*\/\n)*$/;

interface SettingsText {
  /** A cache key that changes whenever the text may have. Computing it starts no process. */
  version: string;
  read(): string;
}

/** A committed symlink could point at a private file, which a parse error would then quote. */
function requirePlainFile(isFile: boolean, bytes: number): void {
  if (isFile && bytes <= MAX_BYTES) return;
  throw new MailboxError('bad_settings', '.mailbox must be a plain file of at most 64 KB. See .mailbox.example.');
}

function readCommitted({ top }: Repository, env: NodeJS.ProcessEnv): string {
  const place = userPlace(top, env);
  const entry = askGit(place, ['ls-tree', '--full-tree', 'HEAD', NAME]);
  if (!entry) return '';
  const [mode = '', , id = ''] = entry.split(/\s/);
  // A partial clone fetches the blob here. If that fails we throw, since treating it as absent would ignore `heads`.
  requirePlainFile(mode.startsWith('100'), Number(git(place, ['cat-file', '-s', id])));
  return git(place, ['cat-file', 'blob', id]).toString();
}

/** The work tree's `.mailbox`, or the committed one if the checkout is sparse or the repository is bare. */
function findText(repository: Repository, env: NodeJS.ProcessEnv): SettingsText | undefined {
  const { top, gitDir, commonDir } = repository;
  const file = lstatSync(join(top, NAME), { throwIfNoEntry: false });
  if (file) {
    requirePlainFile(file.isFile(), file.size);
    const text = readIfPresent(join(top, NAME)) ?? '';
    return { version: text, read: () => text };
  }
  const index = join(gitDir, 'index');
  const isCheckedOut = existsSync(index);
  if (isCheckedOut && KEEPS_TOP_FILES.test(readIfPresent(join(gitDir, 'info/sparse-checkout')) ?? '/*\n'))
    return undefined;
  const changed = statSync(isCheckedOut ? index : join(commonDir, 'refs/heads'), { throwIfNoEntry: false })?.mtimeMs;
  return { version: `\0committed ${changed}`, read: () => readCommitted(repository, env) };
}

async function parse(text: string | undefined): Promise<Settings> {
  return text ? (await import('../../system/settings.ts')).parseSettings(text) : {};
}

/** The team's `.mailbox`, for a clone that has no store yet. */
export function readSettingsAfresh(repository: Repository, env: NodeJS.ProcessEnv): Promise<Settings> {
  return parse(findText(repository, env)?.read());
}

/** The team's `.mailbox`. The YAML parser is loaded only when the file has changed. */
export async function readSettings(store: Store): Promise<Settings> {
  const found = findText(store.repository, store.env);
  if (!found) return {};
  const parsed = fact<{ text: string; settings: Settings }>(`settings ${store.repository.top}`);
  const cached = parsed.get(store);
  if (cached?.text === found.version) return cached.settings;
  const settings = await parse(found.read());
  parsed.set(store, { text: found.version, settings });
  return settings;
}
