// The file that `bin` names. Loading takes longer than most commands do, so this is all about loading less.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { type CodeCache, type Compiled, readCodeCache, updateUsersCache, writeCodeCache } from './code-cache.ts';

/** Each everyday group of commands has a bundle without the other groups, and so less code to read. */
const SMALL_BUNDLES = {
  inbox: ['inbox', 'list', 'tray'],
  sending: ['send', 'reply'],
  reading: ['claim', 'read', 'ack', 'show', 'history', 'search'],
  teamwork: ['take', 'release', 'reserve', 'board'],
  hook: ['hook'],
};
/** Only these add to the code cache. Caching every command's functions would make each read three times as much. */
const EVERYDAY = Object.values(SMALL_BUNDLES).flat();
/** These can outlive the package's folder, which an upgrade moves or replaces. */
const LONG_LIVED = /^(mcp|courier|watch)$/;
/** As `init --agent` writes it, with or without a seat. */
const GUARD_CALL =
  /^hook --harness (claude|codex|cursor|gemini|opencode|copilot|pi) --event ([Pp]reToolUse|BeforeTool|edit)( --as \w\S*)?$/;

if (!process.getBuiltinModule) {
  console.error(`mailbox: git-mailbox needs Node 20.16, 22.3 or later, and ${process.execPath} is ${process.version}.`);
  process.exit(1);
}

const directory = join(import.meta.dirname, 'lib');
const compiled: (Compiled & CodeCache)[] = [];

/** Runs a file of lib/ from its code cache. `wrap` makes a function of one that is a plain CommonJS module. */
function runCached(bundle: string, wrap = (source: string): string => source): unknown {
  const filename = join(directory, `${bundle}.cjs`);
  const cache = readCodeCache(directory, bundle);
  const script = new Script(wrap(readFileSync(filename, 'latin1')), { filename, cachedData: cache.code });
  compiled.push({ bundle, script, ...cache });
  const module = { exports: {} };
  script.runInThisContext()(module, load, directory, module.exports);
  return module.exports;
}

function loadOnce(name: string): unknown {
  if (name !== './vendor-simple-git.cjs') return require(name.startsWith('.') ? join(directory, name) : name);
  // Every push and fetch runs it, so it has a code cache too: a separate one, which other commands need not read.
  return runCached('vendor-simple-git', (source) => `(function (module, require, __dirname, exports) {${source}\n})`);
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

/** For build.mjs, once it has rehearsed the everyday commands. */
export function writePackageCache(): void {
  for (const each of compiled) writeCodeCache(directory, each, []);
}

async function start(words: string[]): Promise<never> {
  const name = words.find((word) => EVERYDAY.includes(word) || LONG_LIVED.test(word)) ?? '';
  if (LONG_LIVED.test(name))
    for (const file of readdirSync(directory)) if (file.startsWith('vendor-')) load(`./${file}`);

  const code = await main(words);
  // Each of a harness's events runs different functions.
  const command = name === 'hook' ? words.join(' ') : name;
  for (const { commands, ...each } of code === 0 && EVERYDAY.includes(name) ? compiled : [])
    if (commands && !commands.includes(command)) updateUsersCache(each, [...commands, command]);
  // A git that has hung may leave pipes open, which must not keep the command from ending.
  process.exit(code);
}

if (require.main === module) start(process.argv.slice(2));
