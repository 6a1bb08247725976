/** How the plugins in templates/plugins call the hook. Their events are the moments themselves. */
import { editCall } from './edit-json.ts';
import type { HookMoment, HookProtocol } from './harness.ts';
import { hookCall } from './hook-json.ts';
import type { Addition } from './settings.ts';

export const PLUGIN_MOMENTS: HookMoment[] = [
  'start',
  'prompt',
  'turn-end',
  'working',
  'blocked',
  'idle',
  'end',
  'rewake',
];

export const PLUGIN_HOOKS: HookProtocol = {
  events: PLUGIN_MOMENTS,
  read: (event, payload) =>
    hookCall(
      PLUGIN_MOMENTS.find((moment) => moment === event),
      payload,
    ),
  answer: (_, text) => ({ text }),
  guard: { event: 'edit', read: editCall, refuse: (text) => ({ text }) },
};

/** A harness's plugins, by the names that it loads them under, and the file that they all import. */
export function pluginsIn(folder: string, templates: Record<string, string>): Addition[] {
  return Object.entries({ 'mailbox-hook.mjs': 'mailbox-hook.mjs', ...templates }).map(([name, template]) => ({
    name: 'plugin',
    file: `${folder}/${name}`,
    template: `plugins/${template}`,
  }));
}
