// Tells a real secret from what people write in its place: a placeholder, a variable, a default, or a masked copy.

const SAYS_PLACEHOLDER =
  /example|placeholder|redacted|(?:change|replace)[_-]?(?:me|this|with)|your[a-z_-]{0,20}(?:token|key|secret|pass)|(?:token|key|secret)[_-]?(?:goes[_-]?)?here/i;

/** One word of a name such as `my-bot-token-v2`. Random tokens do not match, since they mix cases and digits. */
const PLAIN_WORD = /^(?:(?:[A-Z]?[a-z]{0,16}|[A-Z]{0,16})\d{0,4})$/;

/** Whether the text after a token's prefix looks random enough to be a real token. */
export function isRealToken(token: string): boolean {
  const unmasked = token.replace(/(.)\1{3,}/g, '');
  if (unmasked.length <= token.length / 2 || SAYS_PLACEHOLDER.test(token)) return false;
  const words = token.split(/[_-]/);
  return words.length < 3 || !words.every((word) => PLAIN_WORD.test(word));
}

/** Whether the text after a PEM header is key data, and not prose or a truncated example. */
export function holdsKeyMaterial(text: string): boolean {
  for (const { 1: run = '', 2: ellipsis, index } of text.matchAll(
    /([A-Za-z0-9+/]{16,})( ?(?:\.\.\.|…|\xe2\x80\xa6))?/g,
  )) {
    if (!isRealToken(run) || !/[a-z]/.test(run)) continue;
    const capitals = run.replace(/[^A-Z]/g, '').length / run.length;
    // About 40% of base64 is capital letters. Names and paths have far fewer.
    if (run.length >= 60 && capitals > 0.1) return true;
    const isFirst = !/[A-Za-z]{2}/.test(text.slice(0, index));
    if (!ellipsis && capitals > 0.25 && (isFirst || run.length >= 40 || run.startsWith('MII'))) return true;
  }
  return false;
}

/** A variable in a shell, template or format string, or string concatenation in code. */
const VARIABLE =
  /\$[{(]|\{[\w.:[\]'"()$-]*\}|^\{\{|^<.*>$|^\[.*\]$|^\(.*\)$|^\\\(|^\\?\$(?:env:)?(?:[A-Z_][A-Z_\d]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+)$|^%(?:\w+%|\(\w+\)s)$|^["'`].*["'`]$|^_*[A-Z]+(?:_[A-Z]+)+_*$/;

const MASK = /\*{3}|x{4}|X{4}|\.{3}|…|•|\xe2\x80[\xa2\xa6]|^(.)\1+$/;

/** A password that describes itself, such as `mysecretpassword`. */
const DESCRIPTION =
  /^[:a-z_-]*(?:pass(?:word|wd|phrase)|secret|token|credential|api[_-]?key)[_-]?(?:pass|pw|key|value|here)?_*$/i;

/** Placeholders and the defaults of common Docker images, optionally after a word such as `my` or `db`. */
const STOCK_PASSWORD =
  /^[:_]*(?:my|the|db|app|dev|test|user|root|admin|local|some)?[_-]?(?:pass|pwd?|user(?:name)?|admin|root|guest|test(?:ing)?|dev|demo|dummy|fake|sample|default|hidden|masked|removed|filtered|omitted|scrubbed|censored|todo|none|null|undefined|changeit|foobar|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbit(?:mq)?|minioadmin|localhost)_*$/i;

const THIS_MACHINE = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal)$/;

/** A host with no dot, such as a Docker Compose service, or a domain reserved for examples. */
const DEVELOPMENT_HOST = /^[\w-]*$|(?:^|\.)(?:example(?:\.\w+)?|localhost|test|invalid)$/;

function isStock(password: string): boolean {
  return STOCK_PASSWORD.test(password) || DESCRIPTION.test(password);
}

export function isRealPassword(written: string, user: string, host: string): boolean {
  if (written.length < 4) return false;
  const password = written.replace(/%(?:2[4A]|3[CE]|[57][BD])/gi, decodeURIComponent);
  if (password === user && PLAIN_WORD.test(user.replace(/[_-]/g, ''))) return false;
  if (isStock(password) || [VARIABLE, MASK, SAYS_PLACEHOLDER].some((sign) => sign.test(password))) return false;
  const isLocal = THIS_MACHINE.test(host);
  if (!isLocal && !DEVELOPMENT_HOST.test(host)) return !/^password\d{1,6}$/i.test(password);
  // Allow typical development passwords, such as `test123`, or `shop_dev` for the user `shop`.
  const stem = password.replace(/1(?:2345?6?|23)?!?$/, '');
  const rest = stem.startsWith(user) ? stem.slice(user.length) : stem;
  if (rest === '' || isStock(stem) || isStock(rest) || /^p[a@]ssw[o0]rd$/i.test(stem)) return false;
  return !(isLocal && /^[a-z]{1,12}(?:[_-][a-z]{1,12})?$/.test(stem));
}
