/** Loads the SQLite addon directly. The package's entry point costs 4 ms, and detects musl only on Alpine. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { DatabaseSync } from '@photostructure/sqlite';
import { MailboxError, messageOf } from '../mail/errors.ts';
import { readIfPresent } from './files.ts';
import { packagePath } from './package.ts';

const PACKAGE = '@photostructure/sqlite';

interface Addon {
  DatabaseSync: typeof DatabaseSync;
}

function findPackage(): string {
  for (let folder = packagePath(); folder !== dirname(folder); folder = dirname(folder)) {
    const path = join(folder, 'node_modules', PACKAGE);
    if (existsSync(path)) return path;
  }
  // Yarn's Plug'n'Play has no node_modules.
  const { resolve } = process.getBuiltinModule('node:module').createRequire(packagePath('package.json'));
  return join(resolve(PACKAGE), '..', '..');
}

/** A glibc system may also have musl's loader installed, so check whether this process uses it. */
function runsOnMusl(): boolean {
  const loader = `/lib/ld-musl-${process.arch === 'x64' ? 'x86_64' : 'aarch64'}.so.1`;
  return existsSync(loader) && /\/(ld-musl-|libc\.so$)/m.test(readIfPresent('/proc/self/maps') ?? '/ld-musl-');
}

function loadAddon(): Addon | MailboxError {
  const addon = { exports: {} as Addon };
  let folder = PACKAGE;
  try {
    folder = findPackage();
    const compiledHere = join(folder, 'build/Release/phstr_sqlite.node');
    const prebuilt = `prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.${runsOnMusl() ? 'musl' : 'glibc'}.node`;
    process.dlopen(addon, existsSync(compiledHere) ? compiledHere : join(folder, prebuilt));
    return addon.exports;
  } catch (error) {
    return new MailboxError(
      'storage',
      `SQLite's addon cannot be loaded: ${messageOf(error).split('\n')[0]}. It is prebuilt for macOS, and for Linux with glibc 2.29 or later or with musl, on x64 and arm64. On those systems, reinstall git-mailbox. On others, compile it with python3, make and a C++ compiler: run \`npm run install\` in ${folder}`,
    );
  }
}

// Load eagerly: an upgrade may move the package while a server is running but has not yet opened a mailbox.
const addon = loadAddon();

/** A load error is thrown here and not at import, so that it is reported like any other error. */
export function sqlite(): Addon {
  if (addon instanceof MailboxError) throw addon;
  return addon;
}
