import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { formatCommit } from '../../mail/commit-text.ts';
import { FORMAT_FILE, FORMAT_VERSION } from '../../mail/layout.ts';
import { type GitPlace, git } from '../../system/git.ts';
import { readTemplate } from '../../system/package.ts';
import { REFS } from './refs.ts';
import type { NewCommit } from './write-commits.ts';

const STORE_CONFIG = `[core]
	fsync = all
	hooksPath = /dev/null
	logAllRefUpdates = false
# A pack takes one flush where loose objects take one each. Upkeep merges the packs.
[fetch]
	unpackLimit = 1
	fsckObjects = false
	writeCommitGraph = false
[transfer]
	unpackLimit = 1
[push]
	negotiate = false
	pushOption =
[gc]
	auto = 0
[maintenance]
	auto = false
[repack]
	writeBitmaps = false
	updateServerInfo = false
# One thread and a small window bound the memory of a repack.
[pack]
	threads = 1
	windowMemory = 32m
`;

/** Creates the bare repository that holds the branch, atomically. */
export function createMailRepository(place: GitPlace, objectFormat: string): void {
  if (existsSync(place.cwd)) return;
  mkdirSync(dirname(place.cwd), { recursive: true });
  const draft = mkdtempSync(`${place.cwd}-`);
  const env = { ...place.env, GIT_DIR: draft, GIT_DEFAULT_REF_FORMAT: 'files' };
  git({ cwd: draft, env }, ['init', '--quiet', '--bare', '--template=', `--object-format=${objectFormat}`]);
  writeFileSync(join(draft, 'HEAD'), `ref: ${REFS.tip}\n`, { flush: true });
  writeFileSync(join(draft, 'config'), STORE_CONFIG, { flag: 'a', flush: true });
  try {
    renameSync(draft, place.cwd);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(place.cwd)) throw error;
  }
}

/** The author of housekeeping commits. */
export function productAuthor(): NewCommit['author'] {
  return { name: 'git-mailbox', email: 'git-mailbox@mailbox.invalid', seconds: Math.floor(Date.now() / 1000) };
}

/** The root commit of a mailbox. */
export function firstCommit(): NewCommit {
  const files = {
    [FORMAT_FILE]: `${JSON.stringify({ format: FORMAT_VERSION })}\n`,
    'README.md': readTemplate('branch/README.md'),
    // Vercel ignores `[skip ci]`, and builds every branch that does not have this file.
    'vercel.json': `${JSON.stringify({ git: { deploymentEnabled: false } })}\n`,
  };
  return {
    author: productAuthor(),
    message: formatCommit({ title: 'Start the mailbox' }),
    files: Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) })),
  };
}
