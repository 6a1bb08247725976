// Patterns for secrets. Scanning must take linear time on any input. So every repetition has an upper bound, and a long
// one either ends the match or cannot run past another start of the same pattern.
import { holdsKeyMaterial, isRealPassword, isRealToken } from './secret-placeholders.ts';

export interface Secret {
  kind: string;
  offset: number;
}

/** `isReal` receives the capture groups. The default is `isRealToken` on the first. */
type Rule = [kind: string, pattern: RegExp, isReal?: (...groups: string[]) => boolean];

const LONGEST_SLACK_TOKEN = 255;

/**
 * The last part is the secret, and the others are ids. An overlong match is refused, since no placeholder is that long.
 */
function isRealSlackToken(token: string): boolean {
  if (token.length > LONGEST_SLACK_TOKEN) return true;
  const secret = token.split('-').findLast((part) => part.length >= 10) ?? '';
  return /[a-z]/.test(secret) && /[\dA-Z]/.test(token) && isRealToken(secret) && isRealToken(token);
}

function isRealLogin(user: string, password: string, host: string): boolean {
  // GitHub accepts a token as the user name, with this fixed password.
  if (password === 'x-oauth-basic') return isRealPassword(user, '', host);
  // `host:8080?to=a@b.org` is a port and a query, and `node:20@sha256:…` an image's tag and digest.
  if (/^\d{1,5}(?:[?#;].*=|["'\\,])/.test(password) || host === 'sha256') return false;
  return isRealPassword(password, user, host);
}

/** The start of the sample payload in most JWT tutorials: `{"sub":"1234567890`. */
const SAMPLE_CLAIMS = 'eyJzdWIiOiIxMjM0NTY3ODkw';

const RULES: Rule[] = [
  [
    'private key',
    /BEGIN ?[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:(?!-----|BEGIN )[\s\S]){0,400})/g,
    holdsKeyMaterial,
  ],
  ['mailbox key', /mailbox-key-1:[\w.-]{0,64}:[0-9a-f]{64}:([0-9a-f]{64})/g],
  ['age key', /AGE-SECRET-KEY-1([0-9A-Z]{58})/g],
  ['GitHub token', /(?:gh[pousr]|github_pat)_(\w{36,255})/g],
  ['GitLab token', /glpat-([\w-]{20,255})/g],
  ['npm token', /npm_([A-Za-z0-9]{36,255})/g],
  ['npm token', /_authToken ?= ?["']?([0-9a-f-]{36}|[A-Za-z0-9+/=]{32,255})/g],
  ['PyPI token', /pypi-AgE([\w-]{50,255})/g],
  ['Docker token', /dckr_pat_([\w-]{27,255})/g],
  ['Hugging Face token', /\bhf_([A-Za-z0-9]{34})\b/g],
  ['Slack token', /(?:xox[abeoprs]|xapp)-([A-Za-z0-9-]{12,256})/g, isRealSlackToken],
  ['Slack webhook', /hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/(\w{16,40})/gi],
  ['Anthropic or OpenAI key', /sk-(?:ant|proj|svcacct|admin)-([\w-]{40,255})/g],
  ['OpenAI key', /sk-([A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20})/g],
  ['Google key', /(?:AIza(?=[\w-]{35})|GOCSPX-)([\w-]{28,35})/g],
  ['AWS access key', /\b(?:AKIA|ASIA(?!PACIFIC))([A-Z0-9]{16})\b/g],
  [
    'AWS secret key',
    /secret_?access_?key[\s"'\\:=>]{1,100}(?![0-9a-f]{40})([A-Za-z0-9/+][A-Za-z0-9/+=]{39})(?![A-Za-z0-9])/gi,
  ],
  // The excluded key is the public one of Azure's storage emulator.
  ['Azure storage key', /AccountKey=(?!Eby8vdM02xNOcqFl)([A-Za-z0-9+/]{86})==/g],
  ['DigitalOcean token', /do[opr]_v1_([0-9a-f]{64})/g],
  ['Stripe key', /(?:[sr]k_live|whsec)_([A-Za-z0-9]{24,255})/g],
  ['SendGrid key', /SG\.([\w-]{20,24}\.[\w-]{41,45})/g],
  ['Shopify token', /shp(?:at|ca|pa|ss)_([A-Za-z0-9]{32,64})/g],
  ['Linear key', /lin_api_(\w{32,128})/g],
  ['1Password token', /ops_(ey[A-Za-z0-9+/=]{100,255})/g],
  [
    'signed JWT',
    /\.(eyJ[\w-]{10,4000})\.([\w-]{43,255})/g,
    (claims, signature) => !claims.startsWith(SAMPLE_CLAIMS) && isRealToken(signature),
  ],
  [
    'password in a URL',
    /:\/\/([^\s/:"',?#]{0,256}):([^\s/@]{1,256}(?:@[\w!#$%^*+.-]{1,64})?)@([\w.-]{0,256})/g,
    isRealLogin,
  ],
];

export function findSecret(text: string): Secret | undefined {
  for (const [kind, pattern, isReal = isRealToken] of RULES) {
    for (const match of text.matchAll(pattern)) {
      if (isReal(match[1] ?? '', match[2] ?? '', match[3] ?? '')) return { kind, offset: match.index };
    }
  }
  return undefined;
}
