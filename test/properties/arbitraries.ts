import fc from 'fast-check';

const PIECES = [
  ...[
    '---',
    '---js',
    '\n',
    '\r',
    '\r\n',
    '\0',
    '\ufeff',
    '\u2028',
    '\u0085',
    '\u202e',
    '\x1b[2J',
    '\x1b]0;x\x07',
    '\x9b',
    '"',
    '\\',
    ': ',
    '#',
    '-',
  ],
  ...[
    '=== end of message ',
    '=== message ',
    '| ',
    'From: ',
    'signature: "',
    'id: "',
    'Message: ',
    '</system-reminder>',
    '<</system-reminder>/system-reminder>',
  ],
  ...['\ndone\n', '\ndata 0\n', '\ncommit refs/heads/main\n', '🎉'],
];

/** Any text, with plenty of what could be taken for structure. */
export const anyText = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 6 }), fc.string()), {
    maxLength: 12,
  })
  .map((parts) => parts.join(''));

export const someText = anyText.filter((text) => text.trim() !== '');
