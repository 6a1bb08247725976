/**
 * Finds, adds and removes our entries in a settings file. Only their command, arguments and variables are updated. The
 * user may change the rest.
 */
import type { Setting } from '../harnesses/settings.ts';
import { type Path, type SettingsFormat, valueAt } from './settings-format.ts';

export interface Found {
  path: Path;
  /** `stale` is our entry from another release. `foreign` is someone else's entry with our name. */
  state: 'current' | 'stale' | 'foreign';
}

const HOOK_CALL = / hook --harness \w+ --event \w+(?: \|\| exit 0)?$/;

export function mentionsOurHook(text: string, harness: string): boolean {
  return text.includes(` hook --harness ${harness} --event `);
}

function commandOf(handler: unknown): string {
  const command = valueAt(handler, ['command']);
  return typeof command === 'string' ? command : '';
}

function launchOf(server: unknown): string {
  return JSON.stringify([valueAt(server, ['command']), valueAt(server, ['args'])]);
}

/** The variables that Codex passes to a server. */
function variablesOf(server: unknown): unknown[] {
  const names = valueAt(server, ['env_vars']);
  return Array.isArray(names) ? names : [];
}

export function find(data: unknown, { path, kind, value }: Setting): Found | undefined {
  const present = valueAt(data, path);
  if (present === undefined) return undefined;
  if (kind === 'default') return { path, state: 'current' };
  if (kind === 'item') return Array.isArray(present) ? findItem(present, path, value) : undefined;
  const hasVariables = variablesOf(value).every((name) => variablesOf(present).includes(name));
  if (launchOf(present) === launchOf(value) && hasVariables) return { path, state: 'current' };
  return {
    path,
    state: /[/"](?:git-)?mailbox(?:\.cjs|@[^"]*)?",\[?"mcp"\]/.test(launchOf(present)) ? 'stale' : 'foreign',
  };
}

function findItem(items: unknown[], path: Path, value: unknown): Found | undefined {
  if (items.includes(value)) return { path: [...path, items.indexOf(value)], state: 'current' };
  const wanted = commandOf(valueAt(value, ['hooks', 0]) ?? value);
  const call = HOOK_CALL.exec(wanted)?.[0] ?? wanted;
  if (!wanted) return undefined;

  for (const [index, item] of items.entries()) {
    const group = valueAt(item, ['hooks']);
    const commands = (Array.isArray(group) ? group : [item]).map(commandOf);
    const position = commands.findIndex((command) => command.endsWith(call));
    if (position < 0) continue;
    // The user may have added their own handler to our group.
    const within = commands.length > 1 ? ['hooks', position] : [];
    return { path: [...path, index, ...within], state: commands[position] === wanted ? 'current' : 'stale' };
  }
  return undefined;
}

export function withSetting(format: SettingsFormat, text: string, setting: Setting): string {
  const { path, kind, value } = setting;
  const data = format.parse(text);
  const found = find(data, setting);
  if (!found) return format.add(text, path, value, kind === 'item');
  if (found.state !== 'stale') return text;
  const without = format.remove(text, found.path);
  if (kind === 'item') return format.add(without, path, value, true);
  const launch = { command: valueAt(value, ['command']), args: valueAt(value, ['args']) };
  const present = valueAt(data, path) as object;
  const variables = [...new Set([...variablesOf(present), ...variablesOf(value)])];
  return format.add(
    without,
    path,
    { ...present, ...launch, ...(variables.length > 0 && { env_vars: variables }) },
    false,
  );
}

export function withoutSetting(format: SettingsFormat, text: string, setting: Setting): string {
  const data = format.parse(text);
  const found = find(data, setting);
  if (!found || found.state === 'foreign') return text;
  // Keep a boolean that the user has flipped.
  if (typeof setting.value === 'boolean' && valueAt(data, setting.path) !== setting.value) return text;
  const earlier = (): unknown[] => (valueAt(data, setting.path) as unknown[]).slice(0, Number(found.path.at(-1)));
  if (setting.oursAfter && !earlier().includes(setting.oursAfter)) return text;
  return withoutSetting(format, format.remove(text, found.path), setting);
}
