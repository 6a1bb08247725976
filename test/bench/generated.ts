// A million messages take many minutes to write, so BENCH_MAILBOXES may name a folder that keeps them between runs.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KEEP_HEAP } from '../../src/system/git.ts';
import { writeHistory } from './history.ts';

const env = { PATH: process.env.PATH, ...KEEP_HEAP };

type Written = Awaited<ReturnType<typeof writeHistory>>;

/** Git keeps these by itself from 2.41. Without one, a server sorts its whole pack for every fetch. */
function writeReverseIndexes(gitDir: string) {
  const folder = join(gitDir, 'objects/pack');
  for (const pack of readdirSync(folder).filter((name) => name.endsWith('.pack')))
    execFileSync('git', ['--git-dir', gitDir, 'index-pack', '--rev-index', join(folder, pack)], { env });
}

/** A bare repository whose `mail` branch has this many messages. It is written unless `folder` has it. */
export async function generatedMailbox(folder: string, messages: number): Promise<Written & { gitDir: string }> {
  const [gitDir, notes] = [join(folder, `${messages}.git`), join(folder, `${messages}.json`)];
  if (!existsSync(notes)) {
    rmSync(gitDir, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    execFileSync('git', ['init', '--quiet', '--bare', gitDir], { env });
    const written = await writeHistory(gitDir, { messages });
    writeReverseIndexes(gitDir);
    writeFileSync(notes, JSON.stringify(written));
  }
  return { ...JSON.parse(readFileSync(notes, 'utf8')), gitDir };
}
