/**
 * Makes git ignore the key's folder, which may be in a dotfiles repository. `uninstall` keeps both the key and this.
 */

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { hideFromGit, isHiddenFromGit } from '../system/files.ts';
import { keyPath } from '../system/keys.ts';
import { isTracked } from '../system/work-tree.ts';
import type { Part } from './part.ts';

export const keyFolder: Part = {
  install({ env }) {
    const path = keyPath(env);
    return existsSync(path) && hideFromGit(dirname(path)) ? [`Told git to ignore ${dirname(path)}`] : [];
  },

  check({ env }) {
    const path = keyPath(env);
    if (!existsSync(path)) return [];
    if (isTracked(path, env)) {
      const fix = `In ${dirname(path)}: git rm --cached key. If it was ever pushed, also run \`mailbox key revoke\`.`;
      return [{ name: 'key', ok: false, detail: `A git repository tracks ${path}.`, fix }];
    }
    if (isHiddenFromGit(dirname(path))) return [];
    return [
      {
        name: 'key',
        ok: false,
        detail: `No .gitignore keeps ${path} out of a dotfiles repository.`,
        fix: 'mailbox init',
      },
    ];
  },

  remove: () => [],
};
