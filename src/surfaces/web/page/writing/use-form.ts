import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Params } from '../../request-body.ts';
import { linkTo, type Route } from '../route.ts';
import { useOverview, useSession } from '../session.ts';
import { attach } from './attach.tsx';
import { type DraftFile, forgetFile } from './draft-files.ts';
import { type Draft, draftsOf, dropDraft, saveDraft, useDrafts } from './drafts.ts';
import { isSending, sendDraft } from './send-draft.ts';

export interface Form {
  draft?: Draft;
  fields: Params;
  /** This form's drafts that are being sent. The form is free for a new draft meanwhile. */
  sending: Draft[];
  isAttaching: boolean;
  change(fields: Params): void;
  addFiles(files: File[]): void;
  removeFile(file: DraftFile): void;
  send(allowSecret?: string): void;
  discard(): void;
}

/** The state of the form that `route` identifies. The first change creates its draft. */
export function useForm(route: Route, answerTo: string | undefined, onClose: (thread?: string) => void): Form {
  const session = useSession();
  const { clone } = useOverview();
  const [attaching, setAttaching] = useState(0);
  const isShown = useRef(true);
  useLayoutEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );
  const given = { id: route.on, owner: route.owner, to: route.to, task: route.task };
  const isHere = (draft: Draft): boolean => linkTo(draft.route) === linkTo(route);
  // A function, because an event handler can run before the previous change has rendered.
  const current = (): Draft | undefined => {
    const kept = draftsOf(clone).filter((draft) => isHere(draft) && !isSending(draft));
    return kept.find(({ key }) => key === session.route.draft) ?? kept[0];
  };
  const blank = (): Draft => ({
    key: crypto.randomUUID(),
    clone,
    route,
    fields: given,
    files: [],
    changed: Date.now(),
  });
  function update(changes: (draft: Draft) => Partial<Draft>): void {
    const before = current() ?? blank();
    const after = { ...before, answerTo: answerTo ?? before.answerTo, ...changes(before), changed: Date.now() };
    const isBlank = Object.entries(after.fields).every(([name, value]) => (value || undefined) === Object(given)[name]);
    // Keep a draft whose To was cleared, or a follow-up's default recipients would reappear.
    if (isBlank && after.files.length === 0 && after.fields.to !== '') dropDraft(after);
    else saveDraft(after);
  }
  async function addFile(file: File): Promise<void> {
    setAttaching((count) => count + 1);
    await attach(file).then(
      (attached) => update(({ files }) => ({ files: [...files, attached], problem: undefined })),
      (error: Error) => session.notify(error.message),
    );
    setAttaching((count) => count - 1);
  }

  const sending = useDrafts().filter((draft) => isHere(draft) && isSending(draft));
  const draft = current();
  return {
    draft,
    fields: draft?.fields ?? given,
    sending,
    isAttaching: attaching > 0,
    change: (changed) => update(({ fields }) => ({ fields: { ...fields, ...changed } })),
    addFiles: (files) => files.forEach(addFile),
    removeFile(file) {
      update(({ files }) => ({ files: files.filter(({ id }) => id !== file.id) }));
      forgetFile(file);
    },
    send(allowSecret) {
      const closeIfIdle = (thread?: string): unknown => isShown.current && !current() && onClose(thread);
      if (attaching === 0) sendDraft(session, current() ?? blank(), closeIfIdle, allowSecret);
    },
    discard() {
      if (draft) dropDraft(draft);
      onClose();
    },
  };
}
