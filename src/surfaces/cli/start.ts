// The file that `bin` names. Loading takes longer than most commands do, so this is all about loading less.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const SQLITE = '@photostructure/sqlite';
const directory = join(import.meta.dirname, 'lib');
const filename = join(directory, 'cli.cjs');

/** The SQLite addon is taken straight from its package, whose own entry point costs 4 ms more to resolve and run. */
function load(name: string): unknown {
  if (name !== SQLITE) return require(name.replace(/^\./, directory));
  const addon = `${SQLITE}/prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.glibc.node`;
  const path = module.paths.map((folder) => join(folder, addon)).find(existsSync);
  return require(path && !existsSync('/etc/alpine-release') ? path : SQLITE);
}

// A Node that did not make this code cache ignores it, and compiles as usual.
export const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(`${filename}.cache`),
});
const bundle = { exports: {} as typeof import('./main.ts') };
script.runInThisContext()(bundle, load, directory);
export const { main } = bundle.exports;

// A git that has hung may leave pipes open, which must not keep the command from ending.
if (require.main === module) main(process.argv.slice(2)).then((code) => process.exit(code));
