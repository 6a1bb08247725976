// Builds the page's HTML, to serve or to export. Its Content Security Policy allows only our own script and styles.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Extract } from '../../operations/review/export.ts';
import { packagePath } from '../../system/package.ts';

export type Exported = Omit<Extract, 'attachments'> & { date: string };

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#5468d4" stroke-width="2.4"><rect x="2" y="4" width="20" height="16" rx="3"/><path d="m3 7 9 7 9-7"/></svg>',
);

function frame(connect: string): { policy: string; opening: string; closing: string } {
  const read = (name: string): string => readFileSync(packagePath('dist', 'lib', name), 'utf8');
  const allow = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  // Inside a script element, `<!--` changes how the HTML parser looks for its end.
  const [script, styles] = [read('page.js').replaceAll('<!--', '\\x3c!--'), read('page.css')];
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(styles)}; img-src blob: data:; connect-src ${connect}; base-uri 'none'; form-action 'none'`;
  const opening = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mailbox</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${styles}</style>
<div id="app"></div>
<noscript>This page needs JavaScript.</noscript>
<script type="text/plain" id="licenses">\n${read('page-licenses.txt')}</script>
`;
  return { policy, opening, closing: `<script>${script}</script>\n</html>\n` };
}

/** The document contains no mail, so fetching it needs no token. */
export function servedDocument(): { policy: string; html: string } {
  const { policy, opening, closing } = frame("'self'");
  return { policy: `${policy}; frame-ancestors 'none'`, html: opening + closing };
}

function dataBlock(id: string, value: unknown): string {
  return `<script type="application/json" id="${id}">${JSON.stringify(value).replaceAll('<', '\\u003c')}</script>\n`;
}

export function* exportedDocument({ attachments, ...mail }: Extract, date: string): Generator<string> {
  const { opening, closing } = frame("'none'");
  yield opening;
  yield dataBlock('mail', { ...mail, date } satisfies Exported);
  for (const { id, position, bytes } of attachments)
    yield dataBlock(`file-${id}-${position}`, bytes.toString('base64'));
  yield closing;
}
