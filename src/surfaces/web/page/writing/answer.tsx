// The form for answering a message. It is under the thread and not in it, so that it stays whatever happens to the mail.
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Problem, Seat } from '../parts.tsx';
import { currentRoute, go, linkTo, type Route, withoutForm } from '../route.ts';
import { useRead, useSession } from '../session.ts';
import { Composer, focusForm } from './composer.tsx';
import { type Draft, saveDraft, useDrafts } from './drafts.ts';

/** In a fixed order, since a draft is found by its form's link. */
export function formOf({ thread, form, on, owner }: Route): Route {
  return { thread, form, on, owner };
}

export function AnswerButton(props: { form: Route; class?: string; children: ComponentChildren }): VNode {
  const form = formOf({ thread: useSession().route.thread, ...props.form });
  const hasDraft = useDrafts().some(({ route }) => linkTo(route) === linkTo(form));
  function open(): void {
    go({ ...withoutForm(currentRoute()), ...form }, { replace: true });
    focusForm();
    // The form takes its room from the foot of the thread, where the message may be.
    queueMicrotask(() => document.getElementById(`m-${form.on}`)?.scrollIntoView({ block: 'nearest' }));
  }
  return (
    <button type="button" class={props.class} data-key={form.form === 'cancel' ? undefined : 'r'} onClick={open}>
      {props.children}
      {hasDraft && <span class="tag">draft</span>}
    </button>
  );
}

function makeNewMessage(draft: Draft): void {
  const { to = draft.answerTo, body, reply, salience } = draft.fields;
  const route = { view: 'write' };
  saveDraft({ ...draft, route, fields: { to, body, reply, salience }, changed: Date.now(), problem: undefined });
  go(route);
}

function AnswerForm({ form, draft }: { form: Route; draft?: Draft }): VNode {
  const { route } = useSession();
  const { value: original, error, code } = useRead('original', { id: form.on });
  useLayoutEffect(() => {
    if (route.form) focusForm();
  }, []);
  function close(): void {
    const hadFocus = document.activeElement?.closest('.composer');
    go(withoutForm(currentRoute()), { replace: true });
    const next = document.getElementById(`m-${form.on}`) ?? document.querySelector<HTMLElement>('.thread > .scroller');
    if (hadFocus) next?.focus({ preventScroll: true });
  }
  const verb = { reply: 'Answering', followUp: 'Following up', cancel: 'Cancelling' }[form.form ?? ''];
  return (
    // A draft opens the form by itself. Once it is in use the address names it, so that it stays open when emptied.
    <div
      class="answer-form"
      onFocusIn={() => currentRoute().form || go({ ...currentRoute(), ...form }, { replace: true })}
    >
      <Composer
        route={form}
        answerTo={form.form === 'followUp' ? original?.others.join(', ') : original?.from}
        onClose={close}
      >
        <header>
          <span class="faint">{verb}</span>
          {original && <Seat name={original.from} />}
          <a href={linkTo({ ...route, start: undefined, at: form.on })}>
            <bdi>{original?.summary}</bdi>
          </a>
        </header>
        {code === 'not_found' && (
          <Problem text={error}>
            {draft && (
              <button type="button" onClick={() => makeNewMessage(draft)}>
                Send as a new message
              </button>
            )}
          </Problem>
        )}
      </Composer>
    </div>
  );
}

export function Answer(): VNode | null {
  const { route } = useSession();
  const drafts = useDrafts().filter((draft) => draft.route.thread === route.thread);
  const form = route.form ? formOf(route) : drafts[0]?.route;
  if (!form) return null;
  const link = linkTo(form);
  return <AnswerForm key={link} form={form} draft={drafts.find((draft) => linkTo(draft.route) === link)} />;
}
