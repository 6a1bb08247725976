import { commandPath } from '../system/package.ts';

/** What hooks and settings name in full, since the programs that run them may have another PATH. */
export interface Installation {
  node: string;
  script: string;
}

export const thisInstallation: Installation = { node: process.execPath, script: commandPath };

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
