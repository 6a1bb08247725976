import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import type { Location } from '../harnesses/locate.ts';
import type { Setting } from '../harnesses/settings.ts';
import { MailboxError } from '../mail/errors.ts';
import { lineAt } from '../mail/text.ts';
import { jsonSettings } from './json-settings.ts';
import { find, withoutSetting, withSetting } from './our-settings.ts';
import { type SettingsFormat, SettingsProblem } from './settings-format.ts';
import { tomlSettings } from './toml-settings.ts';
import { cannotChange } from './user-files.ts';

/** A harness's settings file, and our entries for it. */
export interface SettingsFile extends Location {
  settings: Setting[];
}

/** A planned change, not yet written. */
export interface Edit {
  file: SettingsFile;
  text: string;
  /** The new text is empty, so the file can be deleted. */
  blank: boolean;
}

const BOM = '\uFEFF';

/** Undefined if the file is already up to date. */
export function planInstall(file: SettingsFile): Edit | undefined {
  return plan(file, (format, before) => {
    const text = file.settings.reduce((edited, setting) => withSetting(format, edited, setting), before);
    const data = format.parse(text);
    const unmet = file.settings.find((setting) => find(data, setting)?.state !== 'current');
    if (!unmet) return text;
    const line = lineAt(before, Math.max(0, before.lastIndexOf(`${unmet.path.at(-1)}`)));
    throw new SettingsProblem(`${unmet.path.join('.')} is already set to something else`, line);
  });
}

/** Undefined if the file has none of our entries. */
export function planRemoval(file: SettingsFile): Edit | undefined {
  return plan(file, (format, before) => {
    const strip = (text: string, settings: Setting[]): string =>
      settings.reduceRight((edited, setting) => withoutSetting(format, edited, setting), text);
    const text = strip(
      before,
      file.settings.filter(({ kind }) => kind !== 'default'),
    );
    const bare = strip(text, file.settings);
    return text !== before && format.isBlank(bare) ? bare : text;
  });
}

function readBytes(path: string): Buffer {
  try {
    return existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  } catch (error) {
    throw cannotChange(path, error);
  }
}

function plan(file: SettingsFile, change: (format: SettingsFormat, text: string) => string): Edit | undefined {
  const format = file.path.endsWith('.toml') ? tomlSettings : jsonSettings;
  const bytes = readBytes(file.path);
  const bom = bytes.toString().startsWith(BOM) ? BOM : '';
  const before = bytes.toString().slice(bom.length);
  try {
    if (!isUtf8(bytes)) throw new SettingsProblem('this is not UTF-8', lineAt(before, before.indexOf('\uFFFD')));
    const after = change(format, before);
    return after === before ? undefined : { file, text: bom + after, blank: format.isBlank(after) };
  } catch (error) {
    if (!(error instanceof SettingsProblem)) throw error;
    const advice = 'The file was left alone. Correct it, then run this again.';
    throw new MailboxError('bad_settings', `${file.path}, line ${error.line}: ${error.message}. ${advice}`);
  }
}
