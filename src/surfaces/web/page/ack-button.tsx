import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icons.tsx';
import { useSession } from './session.ts';

/** Once pressed it keeps its place and the focus, so that a second click or key lands on nothing else. */
export function AckButton({ id, owner, isUnread }: { id: string; owner: string; isUnread: boolean }): VNode | null {
  const { source, notify } = useSession();
  const [isPressed, setPressed] = useState(false);
  const [wasUnread] = useState(isUnread);
  if (!wasUnread) return null;
  const isDone = isPressed || !isUnread;
  function ack(): void {
    setPressed(true);
    source.write('ack', { id, owner }).then(
      () => notify(`Acked as ${owner}.`),
      (error: Error) => {
        setPressed(false);
        notify(error.message);
      },
    );
  }
  return (
    <button
      type="button"
      class="ack"
      data-key="a"
      title={`Ack as ${owner}`}
      aria-disabled={isDone}
      onClick={isDone ? undefined : ack}
    >
      <Icon name="check" /> {isDone ? 'Acked' : 'Ack'}
    </button>
  );
}
