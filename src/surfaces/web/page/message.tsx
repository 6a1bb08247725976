import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { firstLine } from '../../../mail/text.ts';
import type { ThreadMessage, ThreadPage } from '../../../operations/review/threads.ts';
import { AckButton } from './ack-button.tsx';
import { AttachmentView } from './attachment.tsx';
import { OwedBy } from './debts.tsx';
import { Icon } from './icons.tsx';
import { renderMarkdown } from './markdown.ts';
import { Avatar, Marks, Outcome, Parties, Problem, Seat, Tag, Time } from './parts.tsx';
import { Receipt } from './receipts.tsx';
import { linkTo, withThread } from './route.ts';
import { useOverview, useRead, useSession } from './session.ts';
import { TaskHistory } from './task-parts.tsx';
import { AnswerButton } from './writing/answer.tsx';

/** The thread's header has room for a subject of about this length. */
const SHORT_SUBJECT = 70;

interface Props {
  message: ThreadMessage;
  page: ThreadPage;
}

function Facts({ message }: { message: ThreadMessage }): VNode {
  const { measured, by, repository, codeBranch, codeCommit, track, toTracks } = message;
  const tracks = [...new Set([track ?? [], toTracks].flat())];
  const facts = [
    measured && `Measured: ${measured}`,
    by && `Written by ${by}`,
    tracks.length > 0 && `Track ${tracks.join(', ')}`,
    repository && `In ${repository}`,
    (codeBranch || codeCommit) && `On ${[codeBranch, codeCommit?.slice(0, 7)].filter(Boolean).join(' at ')}`,
  ];
  return <p class="facts">{facts.filter(Boolean).join('  ·  ')}</p>;
}

/** Mail for an owner on this machine has Ack and Reply. Any other mail has Follow up. */
function Actions({ message, page }: Props): VNode {
  const { id, owners, sentBy, replyTo, resolution } = message;
  const unfinished =
    resolution === 'partial' && page.debts.find((debt) => debt.id === replyTo && debt.owner === sentBy && sentBy);
  return (
    <div class="actions">
      {sentBy && page.debts.some((debt) => debt.id === id) && (
        <AnswerButton form={{ form: 'cancel', on: id, owner: sentBy }} class="quiet">
          Cancel the {message.task ? 'task' : 'request'}
        </AnswerButton>
      )}
      {owners.map(({ identity, unread }) => [
        <AckButton key={`ack ${identity}`} id={id} owner={identity} isUnread={unread} />,
        <AnswerButton key={identity} form={{ form: 'reply', on: id, owner: identity }} class={unread ? 'primary' : ''}>
          <Icon name="answer" /> {identity === 'admin' ? 'Reply' : `Reply as ${identity}`}
        </AnswerButton>,
      ])}
      {unfinished ? (
        <AnswerButton form={{ form: 'reply', on: unfinished.id, owner: sentBy }}>Finish the answer</AnswerButton>
      ) : (
        owners.length === 0 && (
          <AnswerButton form={{ form: 'followUp', on: id }} class="quiet">
            Follow up
          </AnswerButton>
        )
      )}
    </div>
  );
}

function Card({ message, page, showAll }: Props & { showAll?(): void }): VNode {
  const { route } = useSession();
  const { id, body, subject, summary, recipients } = message;
  const { writer } = useOverview();
  const [asSource, setAsSource] = useState(false);
  const html = useMemo(() => renderMarkdown(body), [body]);
  const isInHeader =
    subject.replace(/^re: /i, '') === page.subject.replace(/^re: /i, '') &&
    (subject.length <= SHORT_SUBJECT || message.replyTo);
  return (
    <article
      id={`m-${id}`}
      data-row={`m-${id}`}
      tabIndex={-1}
      class={`message ${message.verified ? '' : 'unverified'}`}
      aria-current={route.at === id}
    >
      <header>
        <Avatar seat={message.from} verified={message.verified} />
        <Parties {...message} />
        <Marks {...message} />
        <Outcome {...message} />
        <OwedBy names={message.owedBy} />
        {message.unpushed && <Tag>not pushed</Tag>}
        <span class="aside">
          <button
            type="button"
            class="quiet"
            aria-pressed={asSource}
            title="Show the raw text"
            onClick={() => setAsSource(!asSource)}
          >
            Source
          </button>
          <a href={linkTo(withThread(route, message.thread, id))} title={`Link to message ${id}`}>
            <Time at={message.date} />
          </a>
        </span>
      </header>
      {!message.verified && (
        <Problem text="No seat signed this. Anyone who can push to the branch could have written it." />
      )}
      {!isInHeader && subject !== firstLine(body) && <h3 dir="auto">{subject}</h3>}
      {summary !== subject && summary !== firstLine(body) && (
        <p class="summary" dir="auto">
          {summary}
        </p>
      )}
      {asSource ? (
        <pre class="source">{`id: ${id}\nsubject: ${subject}\nsummary: ${summary}\n\n${body}`}</pre>
      ) : (
        <div class="body" dangerouslySetInnerHTML={{ __html: html }} />
      )}
      {message.attachments.map((attachment, position) => (
        <AttachmentView key={attachment.name} id={id} position={position} {...attachment} />
      ))}
      {message.clipped && (
        <button type="button" class="more" onClick={showAll}>
          Show the whole message and every recipient
        </button>
      )}
      {message.steps && <TaskHistory steps={message.steps} pool={message.pool ?? []} />}
      <Facts message={message} />
      <footer>
        <ul class="receipts">
          {recipients.map((state) => (
            <li key={`${state.seat} ${state.track}`}>
              <Seat name={state.seat + (state.track ? `#${state.track}` : '')} />{' '}
              <Receipt message={message} state={state} />
            </li>
          ))}
        </ul>
        {writer && <Actions message={message} page={page} />}
      </footer>
    </article>
  );
}

function WholeCard(props: Props): VNode {
  return <Card {...props} message={useRead('message', { id: props.message.id }).value ?? props.message} />;
}

export function Message(props: Props): VNode {
  const [isWhole, setWhole] = useState(false);
  return isWhole ? <WholeCard {...props} /> : <Card {...props} showAll={() => setWhole(true)} />;
}
