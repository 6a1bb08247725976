import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonSettings } from '../../src/setup/json-settings.ts';

const gap = fc.constantFrom('', ' ', '\n', '\n  ', '\r\n\t', ' // a, }\n', ' /* b, ] */ ', '\n\n// c\n  ');
const comma = fc.constantFrom('', ',');

test('an addition is read back and undone byte for byte, whatever the layout and comments', () => {
  fc.assert(
    fc.property(fc.array(gap, { minLength: 8, maxLength: 8 }), comma, comma, (gaps, inner, outer) => {
      const [a, b, c, d, e, f, g, h] = gaps;
      const text = `${a}{${b}"list":[${c}1${d}${inner}${e}]${f}${outer}${g}}${h}`;
      const added = jsonSettings.add(jsonSettings.add(text, ['list'], { x: 2 }, true), ['new', 'key'], [3], false);
      expect(jsonSettings.parse(added)).toEqual({ list: [1, { x: 2 }], new: { key: [3] } });
      expect(jsonSettings.remove(jsonSettings.remove(added, ['list', 1]), ['new', 'key'])).toBe(text);
    }),
    { numRuns: 3000 },
  );
});

test('an addition is indented like the rest', () => {
  const added = jsonSettings.add('{\n    "a": 1\n}\n', ['b'], 2, true);
  expect(added).toBe('{\n    "a": 1,\n    "b": [\n        2\n    ]\n}\n');
});
