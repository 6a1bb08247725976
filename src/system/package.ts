import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launcherPath } from './user-folders.ts';

// This file and the bundles are both two levels below the package root.
const packageRoot = join(import.meta.dirname, '..', '..');

export function packagePath(...parts: string[]): string {
  return join(packageRoot, ...parts);
}

/** The `mailbox` command of this installation. */
export const commandPath: string = packagePath('dist', 'mailbox.cjs');

/** The program and arguments that run `mailbox`. An upgrade may have moved Node or the package since this process began. */
export function commandLine(env: NodeJS.ProcessEnv, ...words: string[]): [string, string[]] {
  if (existsSync(process.execPath) && existsSync(commandPath)) return [process.execPath, [commandPath, ...words]];
  return [existsSync(launcherPath(env)) ? launcherPath(env) : 'git-mailbox', words];
}

export function readTemplate(name: string): string {
  return readFileSync(packagePath('templates', name), 'utf8');
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
}
