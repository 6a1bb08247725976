import { readFileSync } from 'node:fs';
import { join } from 'node:path';

// The bundles sit as deep in the package as this file does.
const packageRoot = join(import.meta.dirname, '..', '..');

export function packagePath(...parts: string[]): string {
  return join(packageRoot, ...parts);
}

/** The `mailbox` command of this installation, for hooks and the courier to run with `process.execPath`. */
export const commandPath: string = packagePath('dist', 'mailbox.cjs');

export function readTemplate(name: string): string {
  return readFileSync(packagePath('templates', name), 'utf8');
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
}
