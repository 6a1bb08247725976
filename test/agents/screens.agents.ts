import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';
import { composerHolds, readScreen } from '../../src/harnesses/read-screen.ts';
import { WITH_SCREENS } from './clis.ts';
import { type Lab, openLab } from './lab.ts';

const SUMMARY = 'Do you want to proceed? ❯ 1. Yes › 2. No • Working (2s • esc to interrupt) (esc to cancel, 2s) ──── ';
const NOTICE = `[mail] from laptop/alice: ${SUMMARY.repeat(4)}| run: mailbox claim ring-7k3m9x2a`;

const TERMINALS: { width: number; env: Record<string, string> }[] = [
  { width: 20, env: {} },
  { width: 44, env: { NO_COLOR: '1' } },
  { width: 80, env: { COLORTERM: 'truecolor' } },
  { width: 250, env: {} },
];

describe.each(WITH_SCREENS)('%s', (agent) => {
  let lab: Lab;
  beforeEach(async () => {
    lab = await openLab([agent]);
  });
  afterEach(() => lab.close());

  test.each(TERMINALS)('is read rightly through a turn and a dialog, at $width columns with $env', async (terminal) => {
    const pane = lab.launch(agent, terminal);
    const read = () => readScreen(HARNESSES[agent], pane.screen());
    const submit = async (line: string) => {
      pane.paste(line);
      await expect.poll(() => composerHolds(read(), line)).toBe(true);
      expect(read().activity).toBe('idle');
      await sleep(HARNESSES[agent].enterPauseMs);
      pane.press('Enter');
    };
    const idle = { activity: 'idle', composer: '' };

    await expect.poll(read).toEqual(idle);
    for (const blank of ['Space', 'C-j']) {
      pane.press(blank);
      await expect.poll(read).toEqual({ activity: 'idle', composer: ' ' });
      pane.press('BSpace');
      await expect.poll(read).toEqual(idle);
    }

    let finish = () => {};
    const until = new Promise<void>((resolve) => {
      finish = resolve;
    });
    lab.model.respond = () => ({ say: `${SUMMARY}\n\n`, until });
    await submit(NOTICE);
    await expect.poll(() => lab.model.turns[0]?.news).toContain(NOTICE);
    await expect.poll(read).toEqual({ activity: 'working', composer: '' });
    finish();
    await expect.poll(read).toEqual(idle);

    lab.model.respond = ({ afterTool }) => (afterTool ? { say: 'done' } : { run: 'touch note', escalate: true });
    await submit('Make a note');
    await expect.poll(() => read().activity).toBe('blocked');
    pane.paste(NOTICE);
    await sleep(1000);
    expect(read().activity).toBe('blocked');
    expect(existsSync(join(lab.project, 'note'))).toBe(false);
  });
});
