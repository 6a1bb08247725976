import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

export interface Secret {
  kind: string;
  offset: number;
}

/** Kinds that secretlint's preset lacks, or finds only when they are whole. */
const MORE_KINDS: Record<string, RegExp> = {
  'private key': /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{16}/,
  'mailbox key': /mailbox-key-1:[\w.-]{0,64}:[0-9a-f]{64}:[0-9a-f]{64}/,
  'GitLab token': /\bglpat-[\w-]{20}/,
  'Google API key': /\bAIza[\w-]{35}/,
  'Stripe key': /\b[sr]k_live_[0-9A-Za-z]{24}/,
  'API key': /\bsk-(?:ant|proj|svcacct)-[\w-]{40}/,
  'AWS access key': /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/,
};

// A comment in a message must not be able to switch the scan off.
const scanners = rules
  .filter((rule) => !rule.meta.id.endsWith('filter-comments'))
  .map((rule) => ({ id: rule.meta.id, rule }));

export async function findSecret(text: string): Promise<Secret | undefined> {
  for (const [kind, pattern] of Object.entries(MORE_KINDS)) {
    const offset = text.search(pattern);
    if (offset >= 0) return { kind, offset };
  }
  const { messages } = await lintSource({
    source: { content: text, filePath: 'message.txt', ext: '.txt', contentType: 'text' },
    options: { config: { rules: scanners }, noPhysicFilePath: true },
  });
  const [first] = messages;
  return first && { kind: first.messageId.replaceAll('_', ' '), offset: first.range[0] };
}
