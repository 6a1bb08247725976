/**
 * Hooks and MCP settings run templates/launcher from a fixed path, because upgrades move both Node and this package.
 * The launcher finds them through two symlinks in its folder.
 */
import { spawnSync } from 'node:child_process';
import { constants, existsSync, mkdirSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hideFromGit, permits, readIfPresent, replaceFile } from '../system/files.ts';
import { commandPath, readTemplate } from '../system/package.ts';
import { homeFolder, launcherPath } from '../system/user-folders.ts';
import type { Part } from './part.ts';
import { realLocation, removeEmptyFolders } from './user-files.ts';

const NODE_LINK = 'node';
const SCRIPT_LINK = 'mailbox.cjs';

/** Prefers Homebrew's `opt` symlink, which follows upgrades. A versioned Cellar path may lose its libraries. */
function lastingNodePath(): string {
  const linked = process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return realLocation(linked) === process.execPath ? linked : process.execPath;
}

function pointAt(target: string, link: string): void {
  const draft = `${link}.${process.pid}.tmp`;
  symlinkSync(target, draft);
  renameSync(draft, link);
}

/** Ignores which Node is linked, since a user may have a different one in each project. */
function isCurrent(path: string): boolean {
  const script = join(dirname(path), SCRIPT_LINK);
  return (
    permits(path, constants.X_OK) &&
    readIfPresent(path) === readTemplate('launcher') &&
    existsSync(script) &&
    realpathSync(script) === realpathSync(commandPath)
  );
}

export const launcher: Part = {
  install({ env }) {
    const path = launcherPath(env);
    const folder = dirname(path);
    const wasCurrent = isCurrent(path);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    hideFromGit(folder);
    pointAt(lastingNodePath(), join(folder, NODE_LINK));
    if (wasCurrent) return [];
    pointAt(commandPath, join(folder, SCRIPT_LINK));
    replaceFile(path, readTemplate('launcher'), 0o755);
    return [`Installed ${path}, which hooks run`];
  },

  check({ env }) {
    const path = launcherPath(env);
    // The launcher repairs a broken symlink when it runs, if it can.
    const runs = spawnSync(path, ['--version'], { env, stdio: 'ignore' }).status === 0;
    if (runs && isCurrent(path)) return [{ name: 'launcher', ok: true, detail: path }];
    const detail = `${path} ${existsSync(path) ? 'does not run this installation' : 'is missing'}`;
    return [{ name: 'launcher', ok: false, detail, fix: 'mailbox init' }];
  },

  remove({ env }) {
    const path = launcherPath(env);
    const wasInstalled = existsSync(path);
    // The folder also holds the clone list, which `register` creates even with no launcher.
    rmSync(dirname(path), { recursive: true, force: true });
    removeEmptyFolders(dirname(dirname(path)), homeFolder(env));
    return wasInstalled ? [`Removed ${path}`] : [];
  },
};
