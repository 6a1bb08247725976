// The form for answering a message. It is rendered outside the message, so that it survives a retraction.
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Problem, Seat } from '../parts.tsx';
import { currentRoute, go, linkTo, type Route, withoutForm } from '../route.ts';
import { useRead, useSession } from '../session.ts';
import { Composer, focusForm } from './composer.tsx';
import { type Draft, saveDraft, useDrafts } from './drafts.ts';

/** The key order is fixed, because a draft is matched to its form by comparing their `linkTo` strings. */
function formOf({ thread, form, on, owner }: Route): Route {
  return { thread, form, on, owner };
}

export function AnswerButton(props: { form: Route; class?: string; children: ComponentChildren }): VNode {
  const form = formOf({ thread: useSession().route.thread, ...props.form });
  const hasDraft = useDrafts().some(({ route }) => linkTo(route) === linkTo(form));
  function open(): void {
    go({ ...withoutForm(currentRoute()), ...form }, { replace: true });
    focusForm();
    // The form covers the bottom of the thread, which may hide the message.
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
    // A saved draft opens the form without a route. Add the route on focus, or deleting all the text would close the form.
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
