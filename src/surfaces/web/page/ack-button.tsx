import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icons.tsx';
import { useSession } from './session.ts';

/** The button stays after it is pressed, so that a second click or keypress cannot hit another control. */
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
