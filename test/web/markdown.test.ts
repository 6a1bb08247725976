import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/surfaces/web/page/markdown.ts';

const shown = (text: string) => renderMarkdown(text).replace(/<[^>]*>/g, ' ');

test.each([
  '| a | b |\n|---|---|\n| one | two | hidden |',
  '> | a |\n> |---|\n> | `x | hidden` |',
  '```sh hidden\nls\n```',
  '[site](https://example.com "hidden")',
  '![chart](https://example.com/a.png "hidden")',
  '[](https://example.com/hidden)',
  `${'> '.repeat(120)}hidden`,
])('no word is lost from %j', (text) => {
  expect(shown(text)).toContain('hidden');
});

test('ordinary Markdown is drawn, with the numbers that were written', () => {
  const text =
    '# Plan\n\n3. **one**\n7. [two](https://example.com/é?a=1%20b)\n\n| a | b |\n|--:|---|\n| 1 | `x \\| y` |\n\n```ts\nlet a\n```\n\n---\nun*believ*able &amp; https://example.com/a%20b';
  expect(renderMarkdown(text)).not.toContain('as-written');
  expect(renderMarkdown(text)).toContain('<li value="7">');
});

test('every word of any text is shown', () => {
  const marks = [
    '|',
    '|---|',
    '\n',
    '\n\n',
    '> ',
    '- ',
    '``` a ',
    '`',
    '[',
    ']',
    '(',
    ')',
    '"',
    '![',
    ']: ',
    '<',
    '>',
    '&',
    '*',
    '#',
    ' ',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...marks, ' word ', ' word '), { maxLength: 40, size: 'max' }), (parts) => {
      const text = parts.join('').replace(/(```|~~~)`* *word/g, '$1 a word');
      expect(shown(text).split('word').length).toBeGreaterThanOrEqual(text.split('word').length);
    }),
    { seed: 18, numRuns: 2000 },
  );
});
