// The package's `bin`. Loading takes longer than most commands, so this picks the smallest bundle and runs it from a
// code cache.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { type CodeCache, type Compiled, readCodeCache, updateUsersCache, writeCodeCache } from './code-cache.ts';

/** The everyday commands have small bundles of their own. */
const SMALL_BUNDLES = {
  inbox: ['inbox', 'list', 'tray'],
  sending: ['send', 'reply'],
  reading: ['claim', 'read', 'ack', 'show', 'history', 'search'],
  teamwork: ['take', 'release', 'reserve', 'board'],
  hook: ['hook'],
};
/** Only these commands update the code cache. Caching all commands would triple the size that each run reads. */
const EVERYDAY = Object.values(SMALL_BUNDLES).flat();
/** These read every vendor file at start, since an upgrade may replace the package's folder while they run. */
const LONG_LIVED = /^(mcp|courier|watch)$/;
/** The guard's command line, exactly as `init --agent` writes it. */
const GUARD_CALL =
  /^hook --harness (claude|codex|cursor|gemini|opencode|copilot|pi) --event ([Pp]reToolUse|BeforeTool|edit)( --as \w\S*)?$/;

if (!process.getBuiltinModule) {
  console.error(`mailbox: git-mailbox needs Node 20.16, 22.3 or later, and ${process.execPath} is ${process.version}.`);
  process.exit(1);
}

const SIMPLE_GIT = './vendor-simple-git.cjs';

const directory = join(import.meta.dirname, 'lib');
const compiled: (Compiled & CodeCache)[] = [];

/** The vendor files that a long-lived command has read, and runs only when it needs them. */
const sources = new Map<string, string>();

/** Adds the function wrapper that the command bundles are built with. */
const wrapModule = (source: string): string => `(function (module, require, __dirname, exports) {${source}\n})`;

function run(script: Script): unknown {
  const module = { exports: {} };
  script.runInThisContext()(module, load, directory, module.exports);
  return module.exports;
}

/** Runs a file of lib/ with its code cache. */
function runCached(bundle: string, wrap = (source: string): string => source): unknown {
  const filename = join(directory, `${bundle}.cjs`);
  const cache = readCodeCache(directory, bundle);
  const script = new Script(wrap(readFileSync(filename, 'latin1')), { filename, cachedData: cache.code });
  compiled.push({ bundle, script, ...cache });
  return run(script);
}

function loadOnce(name: string): unknown {
  // Every push and fetch loads simple-git, so it has a code cache too. It is separate so that other commands skip it.
  if (name === SIMPLE_GIT) return runCached('vendor-simple-git', wrapModule);
  if (!name.startsWith('.')) return require(name);
  const filename = join(directory, name);
  return run(new Script(wrapModule(sources.get(name) ?? readFileSync(filename, 'utf8')), { filename }));
}

const loaded = new Map<string, unknown>();
function load(name: string): unknown {
  if (!loaded.has(name)) loaded.set(name, loadOnce(name));
  return loaded.get(name);
}

function bundleFor(words: string[]): string {
  const [name = ''] = words;
  if (name === 'hook' && GUARD_CALL.test(words.join(' '))) return 'guard';
  return Object.entries(SMALL_BUNDLES).find(([, names]) => names.includes(name))?.[0] ?? 'cli';
}

export const { main } = runCached(bundleFor(process.argv.slice(2))) as typeof import('./main.ts');

/** Called by build.mjs, after it has run the everyday commands once. */
export function writePackageCache(): void {
  for (const each of compiled) writeCodeCache(directory, each, []);
}

async function start(words: string[]): Promise<never> {
  const name = words.find((word) => EVERYDAY.includes(word) || LONG_LIVED.test(word)) ?? '';
  if (LONG_LIVED.test(name)) {
    load(SIMPLE_GIT);
    for (const file of readdirSync(directory))
      if (file.startsWith('vendor-')) sources.set(`./${file}`, readFileSync(join(directory, file), 'utf8'));
  }

  const code = await main(words);
  // Each hook event runs different functions, so cache them separately.
  const command = name === 'hook' ? words.join(' ') : name;
  for (const { commands, ...each } of code === 0 && EVERYDAY.includes(name) ? compiled : [])
    if (commands && !commands.includes(command)) updateUsersCache(each, [...commands, command]);
  // Exit explicitly: a hung git can leave pipes open, which would keep Node running.
  process.exit(code);
}

if (require.main === module) start(process.argv.slice(2));
