// Bundles the package into dist. Start-up time decides the shape: our own code is one file with V8's code cache beside
// it, and each heavy package is a file of its own that is read only when a command reaches it.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Packages that share classes must share a file. */
const VENDOR_FILES = {
  'simple-git': /^simple-git$/,
  'isomorphic-git': /^isomorphic-git/,
  yaml: /^(yaml|gray-matter)$/,
  secretlint: /^@secretlint\//,
  mcp: /^(@modelcontextprotocol\/|zod$)/,
  settings: /^(jsonc-parser|smol-toml)$/,
  'string-width': /^string-width$/,
};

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
  },
};

// secretlint's profiler keeps every mark for ever, which a long-lived server cannot afford.
const noProfiler = {
  name: 'no-profiler',
  setup: (plugin) =>
    virtual(plugin, 'stub', /^@secretlint\/profiler$/, () => 'export const secretLintProfiler = { mark() {} };'),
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
    define: { 'import.meta.dirname': '__dirname' },
    external: ['@photostructure/sqlite', './vendor-*'],
    ...options,
  });
  bundledFiles.push(...Object.keys(metafile.inputs));
}

function writeCodeCache(filename) {
  // V8 caches only what it has compiled, so it is made to compile everything.
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(filename, 'latin1'), { filename });
  setFlagsFromString('--lazy');
  writeFileSync(`${filename}.cache`, script.createCachedData());
}

function writeLicences() {
  const packages = new Set(bundledFiles.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...packages].map((directory) => {
    const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
    const file = readdirSync(directory).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? readFileSync(`${directory}/${file}`, 'utf8').trim() : license}`;
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES', `${notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}

rmSync('dist', { recursive: true, force: true });
await bundle({
  entryPoints: ['src/surfaces/cli/start.ts'],
  outfile: 'dist/mailbox.cjs',
  banner: { js: '#!/usr/bin/env node' },
});
await bundle({
  entryPoints: ['src/surfaces/cli/main.ts'],
  outfile: 'dist/lib/cli.cjs',
  plugins: [lazyVendors],
  banner: { js: '(function (module, require, __dirname) {' },
  footer: { js: '})' },
});
await bundle({ entryPoints: ['src/surfaces/library.ts'], outfile: 'dist/lib/library.cjs', plugins: [lazyVendors] });
for (const [file, specifiers] of vendored) {
  const contents = [...specifiers]
    .map((specifier) => `exports['${specifier}'] = () => require('${specifier}');`)
    .join('\n');
  await bundle({
    stdin: { contents, resolveDir: '.' },
    outfile: `dist/lib/vendor-${file}.cjs`,
    minify: true,
    plugins: [noProfiler],
  });
}
chmodSync('dist/mailbox.cjs', 0o755);
writeCodeCache('dist/lib/cli.cjs');
writeLicences();
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.library.json'], {
  stdio: 'inherit',
});
writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
