// The only place where mail becomes HTML. Raw HTML is off, and both libraries escape whatever they do not make.
import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import yaml from 'highlight.js/lib/languages/yaml';
import MarkdownIt from 'markdown-it';

/** Some grammars take quadratic time on a long line. */
const MOST_HIGHLIGHTED = { characters: 30_000, inALine: 1000 };
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

for (const [name, language] of Object.entries({
  bash,
  c,
  diff,
  go,
  ini,
  java,
  json,
  python,
  rust,
  sql,
  typescript,
  yaml,
}))
  hljs.registerLanguage(name, language);
hljs.registerAliases(['js', 'jsx', 'mjs', 'javascript'], { languageName: 'typescript' });
hljs.registerAliases(['shell', 'console'], { languageName: 'bash' });

// A link definition is drawn as nothing, which would hide from a person words that an agent reads.
const markdown = new MarkdownIt({ html: false, linkify: true, breaks: true, highlight }).disable('reference');
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;

export function highlight(code: string, language: string): string {
  const isModest =
    code.length <= MOST_HIGHLIGHTED.characters &&
    code.split('\n').every(({ length }) => length <= MOST_HIGHLIGHTED.inALine);
  return isModest && hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : escapeHtml(code);
}

function openLink(address: string): string {
  return `<a href="${escapeHtml(address)}" title="${escapeHtml(address)}" target="_blank" rel="noopener noreferrer">`;
}

// Without this, `README.md` is a link to a site in Moldova.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (address) => SAFE_LINK.test(address);
rules.link_open = (tokens, at) => openLink(String(tokens[at]?.attrGet('href')));
// Fetching a picture would tell its host who is reading, so it is a link.
rules.image = (tokens, at) =>
  `${openLink(String(tokens[at]?.attrGet('src')))}${escapeHtml(`Picture: ${tokens[at]?.content || 'not loaded'}`)}</a>`;
// The page's policy forbids the style attribute that would align a column.
for (const cell of ['th', 'td']) {
  rules[`${cell}_open`] = (tokens, at) =>
    `<${cell} class="${/right|center/.exec(String(tokens[at]?.attrGet('style'))) ?? ''}">`;
}

export function renderMarkdown(text: string): string {
  return markdown.render(text);
}

/** Grammars and patterns are compiled at their first use, which would otherwise delay the first thread. */
export function warmUp(): void {
  const code = ['ts', 'diff', 'sh', 'json'].map((language) => `~~~${language}\nconst a = f(1, "b"); // c\n~~~`);
  for (const _ of ['interpreted', 'compiled']) renderMarkdown(['- **a** `b` https://example.com', ...code].join('\n'));
}
