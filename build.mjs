// Bundles the package into dist. Start-up time decides the shape: our own code is one file with V8's code cache beside
// it, and each heavy package is a file of its own that is read only when a command reaches it.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

/** Packages that share classes must share a file. */
const VENDOR_FILES = {
  'isomorphic-git': /^isomorphic-git/,
  yaml: /^(yaml|gray-matter)$/,
  mcp: /^(@modelcontextprotocol\/|zod$)/,
  settings: /^(jsonc-parser|smol-toml)$/,
  'string-width': /^string-width$/,
  ws: /^ws$/,
};

/**
 * Each list is rehearsed in one process, to make one code cache. Its first command chooses which.
 * A teammate has just pushed a task, whose id stands in for TASK. Stdin is an edit of a reserved file.
 */
const REHEARSALS = [
  ['send --to alice --body Hello --require-sync', 'send --to alice --body Here --json', 'reply TASK --body Done'],
  ['history --json', 'read TASK', 'claim TASK --json', 'ack --all', 'search --offline hello'],
  ['inbox', 'inbox --json', 'list'],
  ['take', 'reserve docs/*.md --json', 'reserve docs/a.md --check', 'board --offline', 'release --all'],
  ['hook --event UserPromptSubmit'],
  ['hook --harness claude --event PreToolUse'],
  ['sync', 'status'],
];

const DEFINES = { 'import.meta.dirname': '__dirname' };

const vendored = new Map();
const bundledFiles = [];

function virtual(plugin, name, filter, contentsFor) {
  plugin.onResolve({ filter }, ({ path }) => ({ path, namespace: name }));
  plugin.onLoad({ filter: /./, namespace: name }, ({ path }) => ({ contents: contentsFor(path) }));
}

const lazyVendors = {
  name: 'lazy-vendors',
  setup(plugin) {
    for (const [file, filter] of Object.entries(VENDOR_FILES)) {
      virtual(plugin, file, filter, (specifier) => {
        vendored.set(file, new Set(vendored.get(file)).add(specifier));
        // A default import takes the whole of a CommonJS module.
        return `const loaded = require('./vendor-${file}.cjs')['${specifier}']();
          module.exports = typeof loaded.default === 'function' ? Object.assign(loaded.default, loaded) : loaded;`;
      });
    }
    // Most commands neither fetch nor push, so it loads when called.
    virtual(plugin, 'simple-git', /^simple-git$/, (specifier) => {
      vendored.set('simple-git', new Set([specifier]));
      return `export const simpleGit = (options) => require('./vendor-simple-git.cjs')['${specifier}']().simpleGit(options);`;
    });
    // Matching cannot await an import, and most paths are ruled out without the glob library. So it loads when called.
    virtual(plugin, 'picomatch', /^picomatch\//, (specifier) => {
      vendored.set('picomatch', new Set([specifier]));
      return `export default { makeRe: (...args) => require('./vendor-picomatch.cjs')['${specifier}']().makeRe(...args) };`;
    });
  },
};

// Loading these takes longer than a read does, and a read uses none of them. So each is loaded at its first use.
const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(plugin) {
    virtual(plugin, 'builtin', /^node:(child_process|crypto|os|zlib)$/, (name) => {
      const functions = Object.keys(process.getBuiltinModule(name)).filter((key) => /^[a-z]/.test(key));
      return functions
        .map((key) => `export const ${key} = (...args) => process.getBuiltinModule('${name}').${key}(...args);`)
        .join('\n');
    });
  },
};

// simple-git's logger takes milliseconds to load, and with DEBUG set it would print what git says, credentials and all.
const noDebug = {
  name: 'no-debug',
  setup: (plugin) =>
    virtual(plugin, 'no-debug', /^debug$/, () => {
      const logger = "const logger = () => Object.assign(() => {}, { namespace: '', extend: logger });";
      return `${logger} module.exports = Object.assign(logger, { formatters: {} });`;
    }),
};

const onlyGroup = (group) => ({
  name: 'only-group',
  setup(plugin) {
    plugin.onLoad({ filter: /\/cli\/commands\/\w+\.ts$/ }, ({ path }) =>
      path.endsWith(`/${group}.ts`) ? undefined : { contents: 'export const COMMANDS = {};' },
    );
  },
});

/** The bundles that start.ts chooses between. */
const COMMAND_BUNDLES = {
  cli: { entry: 'main.ts' },
  guard: { entry: 'guard-main.ts' },
  ...Object.fromEntries(
    ['inbox', 'sending', 'reading', 'teamwork', 'hook'].map((group) => [
      group,
      { entry: 'main.ts', plugins: [onlyGroup(group)] },
    ]),
  ),
};

async function bundle(options) {
  const { metafile } = await build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
    define: DEFINES,
    external: ['./vendor-*'],
    ...options,
  });
  const files = Object.keys(metafile.inputs);
  bundledFiles.push(...files);
  return files;
}

/** The command reads its bundle as Latin-1, which is quicker. esbuild escapes strings, but not regular expressions. */
function escapeToAscii(file) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\x80-\uffff]/g, escaped));
}

/** V8 caches the functions that have run. Caching them all would make every command read three times as much. */
function writeCodeCache() {
  const scratch = mkdtempSync(join(tmpdir(), 'git-mailbox-build-'));
  const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1', MAILBOX_COURIER: 'off' };
  // Stdin is a file, since writing to a pipe fails when the program has ended without reading it.
  const edit = join(scratch, 'edit.json');
  writeFileSync(edit, JSON.stringify({ session_id: 'rehearsal', tool_input: { file_path: 'src/a.ts' } }));
  const run = (folder, program, ...args) =>
    execFileSync(program, args, { cwd: join(scratch, folder), env, stdio: [openSync(edit), 'pipe', 'pipe'] });
  const start = resolve('dist/mailbox.cjs');
  const mailbox = (seat, words) => run(seat, process.execPath, start, ...words.split(' '));
  try {
    run('.', 'git', 'init', '--quiet', '--bare', 'remote.git');
    for (const seat of ['alice', 'bob']) {
      run('.', 'git', 'clone', '--quiet', 'remote.git', seat);
      for (const words of ['init', `register ${seat}`]) mailbox(seat, words);
    }
    mailbox('bob', 'reserve src/*.ts --as bob');
    const rehearsal = `const { main, writePackageCache } = require(${JSON.stringify(start)});
      (async () => {
        for (const words of JSON.parse(process.env.COMMANDS)) if (await main([...words.split(' '), '--as', 'alice'])) process.exit(1);
        writePackageCache();
        process.exit(0);
      })()`;
    // A cache fits only the flags that Node was started with, which rules out --eval.
    writeFileSync(join(scratch, 'rehearsal.cjs'), rehearsal);
    for (const commands of REHEARSALS) {
      const { id } = JSON.parse(mailbox('bob', 'send --as bob --to alice --task --body Hello --require-sync --json'));
      env.COMMANDS = JSON.stringify(commands).replaceAll('TASK', id);
      run('alice', process.execPath, '../rehearsal.cjs', ...commands[0].split(' '));
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function licencesOf(files) {
  const packages = new Set(files.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...packages].map((directory) => {
    const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
    const file = readdirSync(directory).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? readFileSync(`${directory}/${file}`, 'utf8').trim() : license}`;
  });
  return `${notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

rmSync('dist', { recursive: true, force: true });
for (const [name, { entry, plugins = [] }] of Object.entries(COMMAND_BUNDLES)) {
  await bundle({
    entryPoints: [`src/surfaces/cli/${entry}`],
    outfile: `dist/lib/${name}.cjs`,
    // Short names load sooner, and long ones make a stack readable.
    minifyIdentifiers: !process.env.MAILBOX_DEBUG,
    plugins: [lazyVendors, lazyBuiltins, ...plugins],
    banner: { js: '(function (module, require, __dirname) {' },
    footer: { js: '})' },
  });
}
await bundle({ entryPoints: ['src/surfaces/library.ts'], outfile: 'dist/lib/library.cjs', plugins: [lazyVendors] });
const pageFiles = await bundle({
  entryPoints: ['src/surfaces/web/page/main.tsx', 'src/surfaces/web/page/styles/main.css'],
  outdir: 'dist/lib',
  entryNames: 'page',
  platform: 'browser',
  target: 'es2023',
  format: 'iife',
  minify: true,
});
// An exported page is a copy of this code, so it carries the notices.
writeFileSync(
  'dist/lib/page-licenses.txt',
  `git-mailbox\n\n${readFileSync('LICENSE', 'utf8')}\n${licencesOf(pageFiles)}`,
);
for (const [file, specifiers] of vendored) {
  const contents = [...specifiers]
    .map((specifier) => `exports['${specifier}'] = () => require('${specifier}');`)
    .join('\n');
  await bundle({
    stdin: { contents, resolveDir: '.' },
    outfile: `dist/lib/vendor-${file}.cjs`,
    minify: true,
    plugins: file === 'simple-git' ? [noDebug] : [],
  });
}
const cachedFiles = [...Object.keys(COMMAND_BUNDLES), 'vendor-simple-git'].map((name) => `dist/lib/${name}.cjs`);
cachedFiles.forEach(escapeToAscii);
const bundleHash = createHash('sha256')
  .update(Buffer.concat(cachedFiles.map((file) => readFileSync(file))))
  .digest('base64url');
await bundle({
  entryPoints: ['src/surfaces/cli/start.ts'],
  outfile: 'dist/mailbox.cjs',
  define: { ...DEFINES, BUNDLE_HASH: JSON.stringify(bundleHash) },
  banner: { js: '#!/usr/bin/env node' },
});
chmodSync('dist/mailbox.cjs', 0o755);
writeCodeCache();
writeFileSync('dist/THIRD-PARTY-LICENSES', licencesOf(bundledFiles));
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.library.json'], {
  stdio: 'inherit',
});
writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
