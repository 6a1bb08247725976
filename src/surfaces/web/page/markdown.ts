// The only place where mail becomes HTML. Raw HTML is off, and markdown-it and highlight.js escape all input text.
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
import MarkdownIt, { type Token } from 'markdown-it';

/** Some grammars take quadratic time on a long line. */
const MAX_HIGHLIGHTED = { characters: 30_000, inALine: 1000 };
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

// Both disabled rules can hide text: a link definition renders as nothing, and an entity can encode an invisible character.
const markdown = new MarkdownIt({ html: false, linkify: true, breaks: true, highlight }).disable([
  'reference',
  'entity',
]);
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;

export function highlight(code: string, language: string): string {
  const isModest =
    code.length <= MAX_HIGHLIGHTED.characters &&
    code.split('\n').every(({ length }) => length <= MAX_HIGHLIGHTED.inALine);
  return isModest && hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : escapeHtml(code);
}

function openLink(address: string): string {
  return `<a href="${escapeHtml(address)}" title="${escapeHtml(address)}" target="_blank" rel="noopener noreferrer">`;
}

// Without this, `README.md` is a link to a site in Moldova.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (address) => SAFE_LINK.test(address);
rules.link_open = (tokens, at) => openLink(String(tokens[at]?.attrGet('href')));
// Render an image as a link. Loading it would tell its host who is reading.
rules.image = (tokens, at) =>
  `${openLink(String(tokens[at]?.attrGet('src')))}${escapeHtml(`Picture: ${tokens[at]?.content || 'not loaded'}`)}</a>`;
// The Content Security Policy forbids style attributes, so columns are aligned by class.
for (const cell of ['th', 'td']) {
  rules[`${cell}_open`] = (tokens, at) =>
    `<${cell} class="${/right|center/.exec(String(tokens[at]?.attrGet('style'))) ?? ''}">`;
}

/** Writes out the title of a link or a picture, and the address of a link that has no text. */
function spellOut(tokens: Token[], write: (text: string) => Token): Token[] {
  let link: Token | undefined;
  return tokens.flatMap((token, at) => {
    if (token.children) token.children = spellOut(token.children, write);
    if (token.type === 'link_open') link = token;
    const about = token.type === 'image' ? token : token.type === 'link_close' ? link : undefined;
    const address = about && tokens[at - 1] === about ? [write(String(about.attrGet('href')))] : [];
    const title = about?.attrGet('title');
    return [...address, token, ...(title ? [write(` (${title})`)] : [])];
  });
}

markdown.core.ruler.push('spell_out', (state) => {
  state.tokens = spellOut(state.tokens, (content) => Object.assign(new state.Token('text', '', 0), { content }));
});
rules.list_item_open = (tokens, at) => (tokens[at]?.info ? `<li value="${Number(tokens[at].info)}">` : '<li>');

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** The text that a reader can see of a token. A link's URL counts (it is the tooltip), as does a code block's language. */
function shownBy(token: Token): string {
  const address = String(token.attrGet('href') ?? token.attrGet('src') ?? '');
  const info = /^[\w+#.-]{1,16}$/.test(token.info.trim()) ? token.info : '';
  const text = token.type === 'inline' ? (token.children ?? []).map(shownBy).join(' ') : token.content;
  return [text, info, address, address && markdown.normalizeLinkText(address)].join(' ');
}

function showsEveryWord(block: Token[], source: string): boolean {
  const spare = new Map<string, number>();
  for (const word of wordsOf(block.map(shownBy).join(' '))) spare.set(word, (spare.get(word) ?? 0) + 1);
  for (const word of wordsOf(source)) spare.set(word, (spare.get(word) ?? 0) - 1);
  return [...spare.values()].every((count) => count >= 0);
}

/** A person must see every word that an agent reads, so a block that would drop one (an extra table cell) is shown raw. */
export function renderMarkdown(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  const blocks: Token[][] = [];
  for (const token of markdown.parse(text, {})) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  const draw = (block: Token[], at: number): string => {
    const source = lines.slice(block[0]?.map?.[0], blocks[at + 1]?.[0]?.map?.[0]).join('\n');
    return showsEveryWord(block, source)
      ? markdown.renderer.render(block, markdown.options, {})
      : `<pre class="source as-written">${escapeHtml(source.trimEnd())}</pre>`;
  };
  return blocks.map(draw).join('');
}

/** Grammars and patterns are compiled at their first use, which would otherwise delay the first thread. */
export function warmUp(): void {
  const code = ['ts', 'diff', 'sh', 'json'].map((language) => `~~~${language}\nconst a = f(1, "b"); // c\n~~~`);
  for (const _ of ['interpreted', 'compiled']) renderMarkdown(['- **a** `b` https://example.com', ...code].join('\n'));
}
