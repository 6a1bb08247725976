// The file that `bin` names. Compiling the bundle takes longer than most commands do, so it comes with V8's code cache.
// A Node that did not make that cache ignores it, and compiles as usual.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const directory = join(import.meta.dirname, 'lib');
const filename = join(directory, 'cli.cjs');
const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(`${filename}.cache`),
});
const bundle = { exports: {} as typeof import('./main.ts') };
script.runInThisContext()(bundle, (name: string) => require(name.replace(/^\./, directory)), directory);

// A git that has hung may leave pipes open, which must not keep the command from ending.
bundle.exports.main(process.argv.slice(2)).then((code) => process.exit(code));
