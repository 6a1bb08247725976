import { findProgram, OPTIONAL_PROGRAMS } from './programs.ts';

/** Vitest's global set-up. What it returns runs after the last test. */
export default function reportSkipped() {
  const missing = Object.keys(OPTIONAL_PROGRAMS).filter((name) => !findProgram(name as keyof typeof OPTIONAL_PROGRAMS));
  if (missing.length > 0 && process.env.MAILBOX_SKIP_NOTHING) throw new Error(`Not installed: ${missing.join(', ')}.`);
  return () => {
    for (const name of missing)
      console.log(
        `Skipped the tests that need ${name === 'browser' ? 'a browser (Chromium)' : name}, which is not installed.`,
      );
  };
}
