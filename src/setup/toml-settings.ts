/** Adds and removes whole TOML tables as text, and parses the result to check that nothing else changed. */
import { parse as parseToml, stringify, TomlError } from 'smol-toml';
import { lineAt } from '../mail/text.ts';
import { lineEnding, type Path, type SettingsFormat, SettingsProblem, valueAt } from './settings-format.ts';

function parse(text: string): unknown {
  try {
    return parseToml(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new SettingsProblem(error.message.replace(/^Invalid TOML document: |\n.*/gs, ''), error.line);
  }
}

function notATable(text: string, path: Path): SettingsProblem {
  const line = lineAt(text, Math.max(0, text.indexOf(`${path[0]}`)));
  return new SettingsProblem(`${path[0]} can be edited only as tables, such as [${path[0]}.name]`, line);
}

function add(text: string, path: string[], value: unknown): string {
  const eol = lineEnding(text);
  const nested = path.reduceRight((inner, name) => ({ [name]: inner }), value);
  const table = stringify(nested).trim().replaceAll('\n', eol);
  const end = text.replace(/\r?\n$/, '').length;
  const edited = text === '' ? table + eol : text.slice(0, end) + eol + eol + table + text.slice(end);
  try {
    parse(edited);
  } catch {
    throw notATable(text, path);
  }
  return edited;
}

function remove(text: string, path: Path): string {
  const name = path.map((key) => `["']?${key}["']?`).join(' *\\. *');
  // A table ends at its last key. Later comments belong to the next table.
  const keys = String.raw`(?:(?:\r?\n[ \t]*(?:#.*)?)*\r?\n[ \t]*[^\s#[].*)*`;
  const tables = new RegExp(String.raw`(?:^|(?:\r?\n){1,2})[ \t]*\[ *${name} *(?:\..*)?\].*${keys}`, 'g');
  const without = text.replace(tables, '');
  const edited = text.search(tables) === 0 && text.startsWith('[') ? without.replace(/^(?:\r?\n)+/, '') : without;
  if (othersIn(edited, path) !== othersIn(text, path) || valueAt(parse(edited), path)) throw notATable(text, path);
  return edited;
}

/** The parsed settings outside `path`, serialised for comparison. */
function othersIn(text: string, [parent = '', key = '']: Path): string {
  const { [parent]: table, ...rest } = parse(text) as Record<string, Record<string, unknown> | undefined>;
  const { [key]: _ours, ...siblings } = table ?? {};
  return stringify({ rest, siblings });
}

export const tomlSettings: SettingsFormat = { isBlank: (text) => text.trim() === '', parse, add, remove };
