import type { ComponentChildren, VNode } from 'preact';
import { firstLine } from '../../../../mail/text.ts';
import { Problem, Seat } from '../parts.tsx';
import type { Route } from '../route.ts';
import { useOverview } from '../session.ts';
import { AttachButton, AttachedFiles } from './attach.tsx';
import { requestOf } from './send-draft.ts';
import { type Form, useForm } from './use-form.ts';

interface Props {
  /** Identifies the form: a new message, a new task, or an answer to a message. */
  route: Route;
  /** The default recipients of an answer. */
  answerTo?: string;
  onClose(thread?: string): void;
  children?: ComponentChildren;
}

/** A microtask runs after the form renders and before the next keypress, which would otherwise act as a shortcut. */
export function focusForm(): void {
  const wanted = '.composer :is(input:required:placeholder-shown, textarea)';
  queueMicrotask(() => document.querySelector<HTMLElement>(wanted)?.focus());
}

function field(
  { fields, change }: Form,
  name: string,
  unset = '',
): { name: string; value: string; onInput(event: Event): void } {
  return {
    name,
    value: fields[name] ?? unset,
    onInput: (event) => change({ [name]: (event.target as HTMLInputElement).value }),
  };
}

function Option({ form, name, value, label }: { form: Form; name: string; value: string; label: string }): VNode {
  return (
    <label class="option">
      <input
        type="checkbox"
        checked={form.fields[name] === value}
        onChange={({ currentTarget: { checked } }) =>
          // A task always needs an answer.
          form.change({ [name]: checked ? value : undefined, ...(name === 'task' && { reply: undefined }) })
        }
      />
      {label}
    </label>
  );
}

function To({ form, unset, isNeeded }: { form: Form; unset?: string; isNeeded: boolean }): VNode {
  const { seats, roles, tracks } = useOverview();
  const groups = [...roles.map((role) => `role:${role}`), ...tracks.map((track) => `track:${track}`), 'all'];
  return (
    <label class="field">
      <span>To</span>
      <input
        {...field(form, 'to', unset)}
        list="addresses"
        required={isNeeded}
        autocomplete="off"
        placeholder={form.fields.task ? 'Seats, role:worker or all' : 'Seats, role:reviewer, track:api or all'}
      />
      <datalist id="addresses">
        {[...groups, ...seats].map((address) => (
          <option key={address} value={address} />
        ))}
      </datalist>
    </label>
  );
}

function Controls({ form, route }: { form: Form; route: Route }): VNode {
  const writer = useOverview().writer ?? '';
  const request = requestOf(route);
  const isTask = Boolean(form.fields.task);
  return (
    <div class="controls">
      <button type="submit" class="primary" disabled={form.isAttaching || (!form.draft && form.sending.length > 0)}>
        {request === 'cancel' ? 'Cancel it' : isTask ? 'Post the task' : 'Send'}
      </button>
      {request === 'reply' && (
        <select {...field(form, 'resolution')} aria-label="Resolution">
          <option value="">Done</option>
          <option value="partial">Partial: more to come</option>
          <option value="refused">Refused</option>
        </select>
      )}
      {request !== 'cancel' && (
        <>
          <AttachButton onChoose={form.addFiles} />
          {request === 'send' && <Option form={form} name="task" value="1" label="Task: one seat takes it" />}
          {!isTask && <Option form={form} name="reply" value="required" label="Needs an answer" />}
          <Option form={form} name="salience" value="high" label="Urgent" />
        </>
      )}
      <span class="writer faint">
        as <Seat name={route.owner ? writer.replace(/[^/]*$/, route.owner) : writer} />
      </span>
      <button type="button" class="quiet" onClick={form.discard}>
        {request === 'cancel' ? 'Keep it' : 'Discard'}
      </button>
    </div>
  );
}

export function Composer({ route, answerTo, onClose, children }: Props): VNode {
  const form = useForm(route, answerTo, onClose);
  const request = requestOf(route);
  const problem = form.draft?.problem;
  function onKeyDown(event: KeyboardEvent): void {
    const [element, target] = [event.currentTarget as HTMLFormElement, event.target as HTMLElement];
    const isSend = event.ctrlKey || event.metaKey;
    if (event.key !== 'Enter' || event.isComposing || !(isSend || target.matches('input:not([type=file])'))) return;
    event.preventDefault();
    const typedIn = [...element.querySelectorAll<HTMLElement>('.field input, textarea')];
    if (isSend) element.querySelector<HTMLElement>('[type=submit]')?.click();
    else if (typedIn.includes(target)) typedIn[typedIn.indexOf(target) + 1]?.focus();
  }
  function takeFiles(event: Event, carried: DataTransfer | null): void {
    if (!carried?.files.length || request === 'cancel') return;
    event.preventDefault();
    form.addFiles([...carried.files]);
  }

  return (
    <form
      class="composer"
      onKeyDown={onKeyDown}
      onDragOver={(event) => event.dataTransfer?.types.includes('Files') && event.preventDefault()}
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
      // Office programs put an image on the clipboard beside copied text. Paste the text, not the image.
      onPaste={(event) => event.clipboardData?.types.includes('text/html') || takeFiles(event, event.clipboardData)}
      onSubmit={(event) => {
        event.preventDefault();
        event.currentTarget.querySelector('textarea')?.focus();
        form.send();
      }}
    >
      {children}
      {(request === 'send' || request === 'followUp') && (
        <To form={form} unset={answerTo} isNeeded={request === 'send' || (form.fields.to ?? answerTo) === ''} />
      )}
      {request === 'send' && (
        <label class="field">
          <span>Subject</span>
          <input {...field(form, 'subject')} autocomplete="off" placeholder="Defaults to the first line" />
        </label>
      )}
      <textarea
        {...field(form, 'body')}
        required={request !== 'cancel'}
        aria-label="Message"
        placeholder={request === 'cancel' ? 'Reason (optional)' : 'Write in Markdown. Ctrl+Enter sends.'}
      />
      <AttachedFiles files={form.draft?.files ?? []} onRemove={form.removeFile} />
      <Controls form={form} route={route} />
      {form.sending.map(({ key, fields }) => (
        <output key={key} class="sending">
          Sending… <bdi>{firstLine(fields.body ?? '')}</bdi>
        </output>
      ))}
      <Problem text={problem?.text}>
        {problem?.code === 'secret' && request !== 'cancel' && (
          <button type="button" onClick={() => form.send('1')}>
            Not a secret: send anyway
          </button>
        )}
      </Problem>
    </form>
  );
}
