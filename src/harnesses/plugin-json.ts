/** The hook protocol of the plugins in templates/plugins. They use HookMoment names as their events. */
import { editCall } from './edit-json.ts';
import type { HookMoment, HookProtocol } from './harness.ts';
import { hookCall } from './hook-json.ts';
import type { Addition } from './settings.ts';

const PLUGIN_MOMENTS: HookMoment[] = ['start', 'prompt', 'turn-end', 'working', 'blocked', 'idle', 'end', 'rewake'];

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

/** `templates` maps installed names to template files. The shared `mailbox-hook.mjs` is always added. */
export function pluginsIn(folder: string, templates: Record<string, string>): Addition[] {
  return Object.entries({ 'mailbox-hook.mjs': 'mailbox-hook.mjs', ...templates }).map(([name, template]) => ({
    name: 'plugin',
    file: `${folder}/${name}`,
    template: `plugins/${template}`,
  }));
}
